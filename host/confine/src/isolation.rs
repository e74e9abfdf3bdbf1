//! The two things that namespaces leave shared: the kernel's session keyring and, with the network,
//! abstract sockets. A thread gives them up, and what it starts inherits that.

use crate::Refusal;
use agent_process::{Spec, Supervised};
use landlock::{CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetError, Scope};

pub fn spawn(spec: Spec, network: bool) -> Result<Supervised, Refusal> {
    let spawn = move || {
        leave_session_keyring();
        if network {
            forbid_abstract_sockets().map_err(|_| Refusal::NoLandlock)?;
        }
        Ok(Supervised::spawn(spec)?)
    };
    std::thread::Builder::new().spawn(spawn)?.join().expect("it does not panic")
}

/// X servers and D-Bus listen on these, and they belong to the network and not to the files.
fn forbid_abstract_sockets() -> Result<(), RulesetError> {
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    ruleset.scope(Scope::AbstractUnixSocket)?.create()?.restrict_self().map(drop)
}

/// Where this is refused, as in a container, so is every use of a keyring.
fn leave_session_keyring() {
    let no_name = std::ptr::null::<libc::c_char>();
    // SAFETY: with no name the call reads no memory, and changes only this thread's keyring.
    unsafe { libc::syscall(libc::SYS_keyctl, libc::KEYCTL_JOIN_SESSION_KEYRING, no_name) };
}
