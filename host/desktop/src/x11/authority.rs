//! Xauthority files. x11rb reads only this process's own, and a private desktop has another.

use crate::apps::Apps;
use std::path::Path;

const PROTOCOL: &[u8] = b"MIT-MAGIC-COOKIE-1";
const ANY_HOST: [u8; 2] = [0xff, 0xff];

/// The protocol's name and the cookie for a display.
pub fn find(apps: &Apps, address: &[u8], display: u16) -> Option<(Vec<u8>, Vec<u8>)> {
    let in_home = || Some(Path::new(apps.variable("HOME")?).join(".Xauthority"));
    let file = std::fs::read(apps.variable("XAUTHORITY").map(Into::into).or_else(in_home)?).ok()?;
    Some((PROTOCOL.into(), cookie_in(&file, address, display)?.into()))
}

/// A file whose one cookie is for any host and display.
pub fn file_with(cookie: &[u8]) -> Vec<u8> {
    let counted = |field: &[u8]| [&(field.len() as u16).to_be_bytes(), field].concat();
    [ANY_HOST.into(), [b"", b"", PROTOCOL, cookie].map(counted).concat()].concat()
}

fn cookie_in<'a>(mut file: &'a [u8], address: &[u8], display: u16) -> Option<&'a [u8]> {
    loop {
        let family = file.split_off(..2)?;
        let mut field = || {
            let length = u16::from_be_bytes(file.split_off(..2)?.try_into().ok()?);
            file.split_off(..usize::from(length))
        };
        let (host, number, protocol, cookie) = (field()?, field()?, field()?, field()?);
        if (family == ANY_HOST || host == address)
            && (number.is_empty() || number == display.to_string().as_bytes())
            && protocol == PROTOCOL
        {
            return Some(cookie);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_entry_for_this_host_and_display_is_used() {
        let own = b"\x01\x00\x00\x03box\x00\x011\x00\x12MIT-MAGIC-COOKIE-1\x00\x03own";
        let file = [own, &file_with(b"any")[..]].concat();
        assert_eq!(cookie_in(&file, b"box", 1), Some(&b"own"[..]));
        assert_eq!(cookie_in(&file, b"box", 2), Some(&b"any"[..]));
        assert_eq!(cookie_in(&file[..20], b"box", 1), None);
    }
}
