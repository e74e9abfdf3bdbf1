//! A window's class, which accessibility does not give, where its title or program tells it.

use agent_core::backend::{Window, WindowKind};

/// Programs whose one process is several apps. Each ends its titles with the app's name.
const SUITES: [(&str, &str); 1] = [("soffice.bin", "LibreOffice")];

pub fn class_of(pid: u32, title: &str) -> Option<String> {
    let program = std::fs::read_link(format!("/proc/{pid}/exe")).ok()?;
    class_in(program.file_name()?.to_str()?, title)
}

/// A dialog's title names no app, so it takes that of its process's next window down.
pub fn name_dialogs(front_to_back: &mut [Window]) {
    for depth in 0..front_to_back.len() {
        let [dialog, behind @ ..] = &mut front_to_back[depth..] else { break };
        let is_parent =
            |it: &&Window| it.kind == WindowKind::Normal && it.app.pid == dialog.app.pid;
        if dialog.kind != WindowKind::Normal
            && let Some(parent) = behind.iter().find(is_parent)
        {
            dialog.app = parent.app.clone();
        }
    }
}

fn class_in(program: &str, title: &str) -> Option<String> {
    // Mozilla's apps are started by a wrapper that has their name.
    if let Some(app) = program.strip_suffix("-bin") {
        return Some(app.into());
    }
    let (_, suite) = SUITES.iter().find(|(known, _)| *known == program)?;
    let (rest, app) = title.rsplit_once(' ')?;
    rest.ends_with(suite).then(|| format!("{suite}-{app}").to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;
    use agent_core::backend::App;

    #[test]
    fn only_a_suites_own_ending_names_an_app() {
        let title = "LibreOffice Writer tips.ods - LibreOffice Calc";
        assert_eq!(class_in("soffice.bin", title).as_deref(), Some("libreoffice-calc"));
        assert_eq!(class_in("soffice.bin", "Find and Replace"), None);
        assert_eq!(class_in("xterm", title), None);
    }

    #[test]
    fn a_dialog_belongs_to_the_window_below_it() {
        let window = |kind, pid, id: &str| {
            let app = App { id: id.into(), pid, ..App::default() };
            Window { kind, app, ..Window::default() }
        };
        let mut windows = [
            window(WindowKind::Dialog, 1, "calc"),
            window(WindowKind::Normal, 2, "kate"),
            window(WindowKind::Normal, 1, "writer"),
            window(WindowKind::Normal, 1, "calc"),
        ];
        name_dialogs(&mut windows);
        assert_eq!(windows.map(|it| it.app.id), ["writer", "kate", "writer", "calc"]);
    }
}
