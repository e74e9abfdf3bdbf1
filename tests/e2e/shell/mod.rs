//! Commands and files: one suite against each mode, and what is particular to each.
#![cfg(target_os = "linux")]

/// Makes a test of each case for each mode.
macro_rules! in_modes {
    ($($module:ident: $mode:ident),+; $cases:tt) => {
        $(mod $module { in_modes!(@tests $mode $cases); })+
    };
    (@tests $mode:ident [$($case:ident),+ $(,)?]) => {
        $(#[test]
        fn $case() {
            super::$case(&mut super::Site::open(super::Mode::$mode));
        })+
    };
}

mod commands;
mod confined;
mod confined_desktop;
mod confined_git;
mod desktop;
mod faults;
mod files;
mod local;
mod profiles;
mod site;
mod supervisor;
mod surprises;
mod ungranted;
