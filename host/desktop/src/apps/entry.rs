//! Desktop entries: the files by which an installed app says what it is called and how it starts.

use super::process::program_of;
use agent_core::backend::App;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Ends of a program's name that say only how it is released, and that people leave out.
const CHANNELS: [&str; 2] = ["-esr", "-stable"];

/// Links can make folders of entries loop.
const MAX_DEPTH: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// With no pid.
    pub app: App,
    /// What kind of app it is, such as "Text Editor".
    pub kind: Option<String>,
    /// The program and its arguments, with no files to open.
    pub command: Vec<String>,
    /// Where in `command` a file goes. None unless it is an argument by itself.
    pub file_at: Option<usize>,
    /// The MIME types that it opens.
    pub types: Vec<String>,
    pub categories: Vec<String>,
    pub program: Option<String>,
    pub window_class: Option<String>,
    pub directory: Option<PathBuf>,
    pub needs_terminal: bool,
    pub in_menus: bool,
}

/// Every installed app. Of two entries with one id, the earlier data directory's counts.
pub fn installed(variables: &BTreeMap<String, String>) -> Vec<Entry> {
    let set = |name: &str| variables.get(name).map(String::as_str).filter(|v| !v.is_empty());
    let locale = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(set).unwrap_or("C");

    let mut files = BTreeMap::new();
    for folder in folders(variables) {
        collect(&folder, "", MAX_DEPTH, &mut files);
    }
    let read = |(id, path): (String, PathBuf)| {
        Entry::parse(id, &String::from_utf8_lossy(&std::fs::read(path).ok()?), locale)
    };
    files.into_iter().filter_map(read).collect()
}

/// Where entries are, most important first.
pub fn folders(variables: &BTreeMap<String, String>) -> Vec<PathBuf> {
    let data = base_folders(variables, "DATA", ".local/share", "/usr/local/share:/usr/share");
    data.iter().map(|data| data.join("applications")).collect()
}

/// The person's own folder of one of XDG's kinds, then the shared ones.
pub fn base_folders(
    variables: &BTreeMap<String, String>,
    kind: &str,
    in_home: &str,
    shared: &str,
) -> Vec<PathBuf> {
    let set = |name: &str| variables.get(name).map(String::as_str).filter(|v| !v.is_empty());
    let own = set(&format!("XDG_{kind}_HOME")).map(PathBuf::from);
    let own = own.or_else(|| Some(Path::new(set("HOME")?).join(in_home)));
    let shared = std::env::split_paths(set(&format!("XDG_{kind}_DIRS")).unwrap_or(shared));
    own.into_iter().chain(shared).filter(|folder| folder.is_absolute()).collect()
}

/// The keys of one group of a file in the entries' format.
pub fn group<'a>(text: &'a str, heading: &str) -> BTreeMap<&'a str, &'a str> {
    (text.trim_start_matches('\u{feff}').lines())
        .map(str::trim)
        .skip_while(|line| *line != heading)
        .skip(1)
        .take_while(|line| !line.starts_with('['))
        .filter_map(|line| line.split_once('='))
        .map(|(key, value)| (key.trim_end(), value.trim_start()))
        .collect()
}

fn collect(folder: &Path, prefix: &str, depth: usize, files: &mut BTreeMap<String, PathBuf>) {
    for file in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let (name, path) = (format!("{prefix}{}", file.file_name().display()), file.path());
        match name.strip_suffix(".desktop") {
            Some(id) if path.is_file() => _ = files.entry(id.to_owned()).or_insert(path),
            None if depth > 0 => collect(&path, &format!("{name}-"), depth - 1, files),
            _ => {}
        }
    }
}

impl Entry {
    fn parse(id: String, text: &str, locale: &str) -> Option<Self> {
        let keys = group(text, "[Desktop Entry]");
        let text = |key: &str| keys.get(key).map(|v| unescape(v)).filter(|v| !v.is_empty());
        let flag = |key| text(key).is_some_and(|value| value.eq_ignore_ascii_case("true"));
        if flag("Hidden") || text("Type").is_some_and(|kind| kind != "Application") {
            return None;
        }

        let region = locale.split(['.', '@']).next()?;
        let language = region.split('_').next()?;
        let name = [&format!("Name[{region}]"), &format!("Name[{language}]"), "Name"]
            .into_iter()
            .find_map(text)?;
        let words = shlex::split(&text("Exec")?)?;
        let kept =
            |words: &[String]| Vec::from_iter(words.iter().filter_map(|it| without_fields(it)));
        let command = kept(&words);
        command.first()?;
        let file = words.iter().position(|word| matches!(&**word, "%f" | "%F" | "%u" | "%U"));
        let list = |key| {
            text(key).iter().flat_map(|it| it.split_terminator(';')).map(String::from).collect()
        };
        let program = program_of(&command);
        let names = keys.keys().filter(|key| **key == "Name" || key.starts_with("Name["));
        let plain = CHANNELS.iter().find_map(|end| program.as_ref()?.strip_suffix(end));
        let aliases = names.filter_map(|key| text(key)).chain(program.clone());
        let aliases = BTreeSet::from_iter(aliases.chain(plain.map(String::from)));
        let aliases = aliases.into_iter().filter(|alias| *alias != name && *alias != id).collect();
        Some(Self {
            app: App { id, name, aliases, pid: 0 },
            kind: text("GenericName"),
            command,
            file_at: file.map(|at| kept(&words[..at]).len()).filter(|at| *at > 0),
            types: list("MimeType"),
            categories: list("Categories"),
            program,
            window_class: text("StartupWMClass"),
            directory: text("Path").map(PathBuf::from),
            needs_terminal: flag("Terminal"),
            in_menus: !flag("NoDisplay"),
        })
    }

    /// Among entries that run one program, the app itself sorts before its settings or its modes.
    pub fn rank(&self) -> (bool, usize) {
        (!self.in_menus, self.command.len())
    }
}

fn unescape(value: &str) -> String {
    let piece = |piece: &str| piece.replace("\\s", " ").replace("\\t", "\t").replace("\\n", "\n");
    value.split("\\\\").map(piece).collect::<Vec<_>>().join("\\")
}

/// Drops an argument that stands for files, an icon or the like, such as `%U`.
fn without_fields(word: &str) -> Option<String> {
    let pieces: Vec<_> = word.split("%%").collect();
    pieces.iter().all(|piece| !piece.contains('%')).then(|| pieces.join("%"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDITOR: &str = "# A comment\n[Desktop Entry]\nName=Editor\nName[zh_CN]=编辑器\n\
        Name[de] = Bearbeiter\nExec=env A=1 \"/opt/my apps/edit\" --zoom=50%% %U\nNoDisplay=true\n\
        [Desktop Action new]\nName=New window\nExec=other\n";

    fn parse(text: &str, locale: &str) -> Option<Entry> {
        Entry::parse("org.example.Editor".into(), text, locale)
    }

    #[test]
    fn an_entry_gives_its_names_and_its_command() {
        let entry = parse(EDITOR, "de_AT.UTF-8").unwrap();
        assert_eq!(entry.app.name, "Bearbeiter");
        assert_eq!(entry.app.aliases, ["Editor", "edit", "编辑器"]);
        assert_eq!(entry.command, ["env", "A=1", "/opt/my apps/edit", "--zoom=50%"]);
        assert!(!entry.in_menus);
    }

    #[test]
    fn an_app_is_also_called_by_its_name_without_the_channel() {
        let entry = parse("[Desktop Entry]\nName=Firefox ESR\nExec=/opt/firefox-esr %u", "C");
        assert!(entry.unwrap().app.is_called("Firefox"));
    }

    #[test]
    fn a_bom_line_ends_and_letter_case_change_nothing() {
        let saved = format!("\u{feff}{}", &EDITOR[12..]).replace('\n', "\r\n");
        assert_eq!(parse(&saved.replace("true", "True"), "C"), parse(EDITOR, "C"));
    }

    #[test]
    fn what_cannot_be_started_is_no_app() {
        for keys in ["Exec=a\nHidden=true", "Exec=a\nType=Link", "Exec=\"a", "Exec=%U", ""] {
            assert_eq!(parse(&format!("[Desktop Entry]\nName=A\n{keys}"), "C"), None, "{keys}");
        }
    }
}
