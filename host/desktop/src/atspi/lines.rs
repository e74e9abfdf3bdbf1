//! The connections that operations go over.
//!
//! GTK 3 runs a modal dialog inside the call that opened it, after replying. If anything more
//! arrives on that connection, even its end, the next key in the dialog hangs the app for good. So
//! a connection that has carried an operation is left alone while any newer window shows.

use std::collections::HashSet;
use zbus::Connection;

/// Windows that stay for long would otherwise hold any number.
const MOST_PARKED: usize = 32;

#[derive(Default)]
pub struct OperationLines {
    /// The paths of the app's windows, as they were last listed.
    showing: HashSet<String>,
    /// Each with the windows that showed before its operation. Oldest first.
    parked: Vec<(Connection, HashSet<String>)>,
    idle: Vec<Connection>,
}

impl OperationLines {
    pub fn take_idle(&mut self) -> Option<Connection> {
        self.idle.pop()
    }

    pub fn park(&mut self, connection: Connection) {
        self.parked.push((connection, self.showing.clone()));
        // The oldest are the likeliest to have opened what is still there.
        if self.parked.len() > MOST_PARKED {
            drop(self.parked.remove(MOST_PARKED / 2));
        }
    }

    pub fn note_windows(&mut self, showing: HashSet<String>) {
        let done = self.parked.extract_if(.., |(_, before)| showing.is_subset(before));
        self.idle.extend(done.map(|(connection, _)| connection));
        self.showing = showing;
    }
}

impl Drop for OperationLines {
    /// The person may go on in the dialog after access has ended.
    fn drop(&mut self) {
        let open = self.parked.drain(..).filter(|(connection, _)| !connection.is_closed());
        open.for_each(std::mem::forget);
    }
}
