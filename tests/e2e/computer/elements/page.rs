//! A form on a local server, and Chromium to show it.

use agent_rigs::desktop::{App, Desktop};
use agent_rigs::wait::PATIENCE;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

const FORM: &str = "<!doctype html><meta charset=utf-8><title>Order</title>
<h1>Your order</h1>
<form action=/sent>
  <p><label>Name <input name=name value=Nobody></label>
  <p><label>Size <select name=size><option>Small<option>Medium<option>Large</select></label>
  <p><label><input type=checkbox name=wrap> Gift wrap</label>
  <p><label>Code <input type=password value=dummy-pw-4821></label>
  <p><button>Send</button>
</form>
<p style='margin-top: 1200px'>The small print";

const NOTES: &str = "<!doctype html><meta charset=utf-8><title>Notes</title>
<form action=/sent>
  <p><label>Topic <input name=topic></label>
  <p><label>Notes <textarea name=notes>old</textarea></label>
  <p><label>Code <input name=code type=password></label>
  <p><button>Send</button>
</form>
<p><button onclick=\"this.textContent = 'Answer ' + confirm('Really?')\">Delete</button>
<table border=1><tr><th>Debit<th>Credit<tr><td><td>5</table>
<div contenteditable aria-label=Letter><p>Dear all</div>
<p style='position: fixed; top: 0; right: 0' id=at>At 0
<script>
  for (let line = 0; line < 300; line++) document.write('<p>Line ' + line);
  // A page leaves a fifth of the last one in view.
  onscroll = () => at.textContent = 'At ' + Math.round(scrollY / innerHeight / 0.8);
</script>";

pub struct Page {
    url: String,
    sent: Receiver<String>,
}

impl Page {
    pub fn serve() -> Self {
        Self::with(FORM)
    }

    /// With a field of several lines, a button that asks first, and much to scroll.
    #[allow(dead_code, reason = "the benchmark shares this file")]
    pub fn notes() -> Self {
        Self::with(NOTES)
    }

    pub fn with(form: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let (sender, sent) = channel();
        thread::spawn(move || {
            // Chromium opens connections that it never uses.
            for stream in listener.incoming().flatten() {
                let sender = sender.clone();
                thread::spawn(move || answer(&stream, form, &sender));
            }
        });
        Self { url, sent }
    }

    /// Chromium's arguments for a fresh profile that shows the page and reaches nothing else.
    pub fn arguments(&self, desktop: &Desktop) -> Vec<String> {
        desktop.chromium_arguments(&self.url)
    }

    pub fn open(&self, desktop: &Desktop, more: &[&str]) -> App {
        desktop.chromium(&self.url, more)
    }

    /// Waits for the form, and gives its query.
    #[track_caller]
    pub fn sent(&self) -> String {
        self.sent.recv_timeout(PATIENCE).expect("the form was never sent")
    }
}

fn answer(mut stream: &TcpStream, form: &str, sent: &Sender<String>) {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let query = head.first().and_then(|line| line.split(' ').nth(1)?.strip_prefix("/sent?"));
    let body = if query.is_some() { "<title>Thanks</title>Thank you" } else { form };
    _ = write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{body}");
    query.into_iter().for_each(|query| _ = sent.send(query.into()));
}
