//! A web site of one page, which notes each request that would change something.

use agent_rigs::permits::RUNTIME;
use axum::Router;
use axum::extract::{Path, State};
use axum::response::Html;
use axum::routing::{get, post};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

const TIME_TO_ORDER: Duration = Duration::from_secs(4);

type Posts = Arc<Mutex<Vec<String>>>;

pub struct Site {
    pub url: String,
    posts: Posts,
    server: JoinHandle<()>,
}

impl Site {
    pub fn serve(page: &'static str) -> Self {
        let posts = Posts::default();
        let routes = Router::new().route("/", get(Html(page))).route("/{what}", post(receive));
        let routes = routes.with_state(posts.clone());
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let server = RUNTIME.spawn(async { axum::serve(listener, routes).await.unwrap() });
        Self { url, posts, server }
    }

    /// Each as its path and its body.
    pub fn posts(&self) -> Vec<String> {
        self.posts.lock().unwrap().clone()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn receive(
    posts: State<Posts>,
    Path(what): Path<String>,
    body: String,
) -> Html<&'static str> {
    posts.lock().unwrap().push(format!("{what} {body}"));
    if what == "order" {
        tokio::time::sleep(TIME_TO_ORDER).await;
    }
    Html("<!doctype html><title>Thank you</title><h1>We have your request</h1>")
}
