//! Xvfb with openbox, and questions that a test can put to it directly.

use super::{Desktop, Kind, Screenshot, Session};
use std::os::unix::net::UnixStream;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt, ImageFormat, InputFocus, MapState};
use x11rb::rust_connection::{DefaultStream, RustConnection};

impl Desktop {
    pub fn x11(width: u32, height: u32) -> Self {
        let mut session = Session::new();
        let screen = format!("{width}x{height}x24");
        // The server picks a free number, so that several desktops can run at once.
        let arguments =
            ["-displayfd", "1", "-screen", "0", &screen, "-nolisten", "tcp", "-noreset"];
        let server = session.spawn("Xvfb", &arguments);
        session.start_bus("session");
        let number =
            session.wait_for("Xvfb", || Some(server.stdout()).filter(|n| n.ends_with('\n')));
        session.set("DISPLAY", &format!(":{}", number.trim()));
        session.set("XDG_SESSION_TYPE", "x11");
        session.set("GDK_BACKEND", "x11");
        // Openbox runs this last. A window that is mapped earlier can be missed.
        let managed = format!("touch {}", session.path("managed").display());
        session.spawn("openbox", &["--startup", &managed]);
        session.start_accessibility();
        session.wait_for_file("managed");
        Self { session, kind: Kind::X11 }
    }

    pub(super) fn x11_screenshot(&self) -> Screenshot {
        let Server { connection, root } = Server::of(&self.session);
        let size = connection.get_geometry(root).unwrap().reply().unwrap();
        let image =
            connection.get_image(ImageFormat::Z_PIXMAP, root, 0, 0, size.width, size.height, !0);
        let bgrx = image.unwrap().reply().unwrap().data;
        let rgb = bgrx.as_chunks().0.iter().map(|[b, g, r, _]| [*r, *g, *b]).collect();
        Screenshot { width: size.width.into(), height: size.height.into(), rgb }
    }

    pub(super) fn x11_window(&self, part: &str) -> Option<u32> {
        let server = Server::of(&self.session);
        let windows = server.numbers(server.root, "_NET_CLIENT_LIST");
        windows.into_iter().find(|id| server.title(*id).contains(part) && server.shows(*id))
    }

    /// Gives every window that is not a dialog this size.
    pub fn resize_windows(&self, width: u32, height: u32) {
        let server = Server::of(&self.session);
        for id in server.numbers(server.root, "_NET_CLIENT_LIST") {
            if server.numbers(id, "WM_TRANSIENT_FOR").is_empty() {
                let [id, width, height] = [id, width, height].map(|it| it.to_string());
                self.run(
                    "xdotool",
                    &["windowsize", &id, &width, &height, "windowmove", &id, "30", "40"],
                );
            }
        }
    }

    pub(super) fn x11_focus(&self) -> Option<u32> {
        let server = Server::of(&self.session);
        server.numbers(server.root, "_NET_ACTIVE_WINDOW").first().copied().filter(|id| *id != 0)
    }

    /// Raises and focuses an X window, as a person would.
    pub fn activate(&self, window: u32) {
        self.run("xdotool", &["windowactivate", &window.to_string()]);
        self.session.wait_for("the focus", || self.active_window().filter(|id| *id == window));
    }

    /// Takes the focus at once, as an app can without asking the window manager.
    pub fn seize_focus(&self, window: u32) {
        let Server { connection, .. } = Server::of(&self.session);
        let asked = connection.set_input_focus(InputFocus::PARENT, window, x11rb::CURRENT_TIME);
        asked.unwrap().check().unwrap();
    }

    pub fn pointer(&self) -> (i32, i32) {
        let Server { connection, root } = Server::of(&self.session);
        let pointer = connection.query_pointer(root).unwrap().reply().unwrap();
        (pointer.root_x.into(), pointer.root_y.into())
    }

    /// The core state: bits for modifiers (0 to 7), buttons (8 to 12) and layout group (13, 14).
    pub fn input_state(&self) -> u16 {
        let Server { connection, root } = Server::of(&self.session);
        x11rb::protocol::xkb::use_extension(&connection, 1, 0).unwrap().reply().unwrap();
        connection.query_pointer(root).unwrap().reply().unwrap().mask.into()
    }

    /// The X key codes that are down.
    pub fn keys_down(&self) -> Vec<u8> {
        let server = Server::of(&self.session);
        let keys = server.connection.query_keymap().unwrap().reply().unwrap().keys;
        (0..=255).filter(|code| keys[usize::from(code / 8)] & (1 << (code % 8)) != 0).collect()
    }
}

struct Server {
    connection: RustConnection,
    root: u32,
}

impl Server {
    fn of(session: &Session) -> Self {
        let display = session.variable("DISPLAY").expect("this is an X desktop");
        let connection = match session.variable("XAUTHORITY").filter(|_| display.starts_with('/')) {
            Some(file) => {
                let cookie = std::fs::read(file).unwrap().last_chunk::<16>().unwrap().into();
                let socket = UnixStream::connect(display).unwrap();
                let (stream, _) = DefaultStream::from_unix_stream(socket).unwrap();
                let protocol = b"MIT-MAGIC-COOKIE-1".into();
                RustConnection::connect_to_stream_with_auth_info(stream, 0, protocol, cookie)
                    .unwrap()
            }
            None => RustConnection::connect(Some(display)).unwrap().0,
        };
        let root = connection.setup().roots[0].root;
        Self { connection, root }
    }

    /// Empty if the window or the property is gone.
    fn property(&self, window: u32, name: &str) -> Vec<u8> {
        let atom = self.connection.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap();
        let asked = self.connection.get_property(false, window, atom.atom, AtomEnum::ANY, 0, 4096);
        asked.unwrap().reply().map(|reply| reply.value).unwrap_or_default()
    }

    fn numbers(&self, window: u32, name: &str) -> Vec<u32> {
        self.property(window, name).as_chunks().0.iter().map(|n| u32::from_ne_bytes(*n)).collect()
    }

    fn title(&self, window: u32) -> String {
        let names = ["_NET_WM_NAME", "WM_NAME"].map(|name| self.property(window, name));
        String::from_utf8_lossy(&names.join(&b'\n')).into_owned()
    }

    fn shows(&self, window: u32) -> bool {
        let attributes = self.connection.get_window_attributes(window).unwrap().reply();
        attributes.is_ok_and(|attributes| attributes.map_state == MapState::VIEWABLE)
    }
}
