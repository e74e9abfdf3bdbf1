//! Firefox and Thunderbird, with fresh profiles that reach nothing but this machine.

use crate::site::Site;
use crate::stage::Stage;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

const SETTINGS: &str = include_str!("mozilla.js");

/// One identity, and local folders with no server behind them.
const LOCAL_MAIL: &str = r#"
user_pref("offline.startup_state", 3);
user_pref("mail.accountmanager.accounts", "account1");
user_pref("mail.accountmanager.defaultaccount", "account1");
user_pref("mail.accountmanager.localfoldersserver", "server1");
user_pref("mail.account.account1.server", "server1");
user_pref("mail.account.account1.identities", "id1");
user_pref("mail.identity.id1.useremail", "me@home.invalid");
user_pref("mail.identity.id1.valid", true);
user_pref("mail.identity.id1.compose_html", false);
user_pref("mail.server.server1.type", "none");
user_pref("mail.server.server1.hostname", "Local Folders");
user_pref("mail.server.server1.name", "Local Folders");
user_pref("mail.server.server1.userName", "nobody");
user_pref("mail.server.server1.directory-rel", "[ProfD]Mail/Local Folders");
user_pref("mail.provider.suppress_dialog_on_startup", true);
user_pref("mailnews.database.global.indexer.enabled", false);
"#;

impl Stage {
    pub fn firefox(&mut self, page: &'static str, scale: u32) {
        let url = self.site.insert(Site::serve(page)).url.clone();
        let mut command = self.mozilla("firefox-esr", SETTINGS);
        self.desktop.start(command.env("GDK_SCALE", scale.to_string()).arg(url));
        let title = page.split(['<', '>']).skip_while(|part| *part != "title").nth(1);
        self.desktop.wait_for_window(title.expect("the page has a title"));
    }

    /// Each folder is a name and an mbox.
    pub fn thunderbird(&self, folders: &[(&str, String)]) {
        fs::create_dir_all(self.mail_folders()).unwrap();
        for (name, mbox) in folders {
            fs::write(self.mail_folders().join(name), mbox).unwrap();
        }
        self.desktop
            .start(self.mozilla("thunderbird", &[SETTINGS, LOCAL_MAIL].concat()).arg("--offline"));
        self.desktop.wait_for_window("Thunderbird");
    }

    pub fn mail_folders(&self) -> PathBuf {
        self.config("thunderbird/Mail/Local Folders")
    }

    fn mozilla(&self, program: &str, settings: &str) -> Command {
        self.configure(&format!("{program}/user.js"), settings);
        let mut command = self.desktop.command(program);
        command.env("GNOME_ACCESSIBILITY", "1").args(["--no-remote", "--profile"]);
        command.arg(self.config(program));
        command
    }
}
