//! A window's class, which accessibility does not give, where its title tells it.

/// Programs whose one process is several apps. Each ends its titles with the app's name.
const SUITES: [(&str, &str); 1] = [("soffice.bin", "LibreOffice")];

pub fn class_of(pid: u32, title: &str) -> Option<String> {
    let program = std::fs::read_link(format!("/proc/{pid}/exe")).ok()?;
    class_in(program.file_name()?.to_str()?, title)
}

fn class_in(program: &str, title: &str) -> Option<String> {
    let (_, suite) = SUITES.iter().find(|(known, _)| *known == program)?;
    let (rest, app) = title.rsplit_once(' ')?;
    rest.ends_with(suite).then(|| format!("{suite}-{app}").to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_suites_own_ending_names_an_app() {
        let title = "LibreOffice Writer tips.ods - LibreOffice Calc";
        assert_eq!(class_in("soffice.bin", title).as_deref(), Some("libreoffice-calc"));
        assert_eq!(class_in("soffice.bin", "Find and Replace"), None);
        assert_eq!(class_in("xterm", title), None);
    }
}
