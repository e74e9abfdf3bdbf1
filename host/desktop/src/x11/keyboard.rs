//! The key map and the keyboard's state: reading them, changing them, and putting them back.

use super::link::{Link, Outcome};
use super::ping;
use super::scene::Entry;
use crate::display::keysyms::{self, Keymap};
use crate::display::quiet::{BUSY_POLL, is_running};
use crate::display::{Binding, Layout, Position};
use agent_core::ErrorCode;
use agent_core::backend::Key;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};
use x11rb::connection::Connection;
use x11rb::protocol::xkb::{self, ConnectionExt as _, Group, KeySymMap, KeyType, MapPart};
use x11rb::protocol::xproto::{ConnectionExt, KEY_RELEASE_EVENT, ModMask};
use x11rb::protocol::xtest::ConnectionExt as _;
use xkeysym::Keysym;

/// Stays as it is, since it changes only the keypad.
const NUM_LOCK: u16 = 1 << 4;
const TIME_TO_READ_KEYS: Duration = Duration::from_secs(10);
const TIME_TO_CATCH_UP: Duration = Duration::from_secs(3);
/// An app that answers no ping counts as having read its keys once it is found idle this often in a
/// row. A time would not do, since a busy machine may let it pass between two looks.
const IDLE_LOOKS: u32 = 14;

#[derive(Default)]
pub struct Keyboard {
    spare: Vec<u32>,
    bound: BTreeSet<u8>,
    unlocked: u16,
    pings: u32,
    /// The window that was sent keys since the map last changed.
    pub reader: Option<Entry>,
}

impl Keyboard {
    /// Only the current layout group is searched: switching it would fight with the desktop.
    pub fn find(&mut self, link: &Link, keys: &[Key]) -> Outcome<Layout> {
        // The server shows the map of the keyboard that was used last, which may not be ours.
        // Letting go of a key that is not down makes it ours, and reaches no app.
        fake(link, KEY_RELEASE_EVENT, link.setup().min_keycode)?;
        let (parts, none) = (MapPart::KEY_TYPES | MapPart::KEY_SYMS, MapPart::default());
        let no_mods = xkb::VMod::default();
        let map = link.xkb_get_map(
            core(),
            parts,
            none,
            0,
            0,
            0,
            0,
            0,
            0,
            0,
            0,
            no_mods,
            0,
            0,
            0,
            0,
            0,
            0,
        )?;
        let (state, map) = (link.xkb_get_state(core())?.reply()?, map.reply()?);
        let types = map.map.types_rtrn.unwrap_or_default();
        let kept = u16::from(state.locked_mods) & NUM_LOCK;
        let mut keymap = Keymap::default();
        self.spare.clear();
        for (code, key) in (u32::from(map.first_key_sym)..).zip(map.map.syms_rtrn.iter().flatten())
        {
            if self.bound.contains(&(code as u8)) || key.syms.iter().all(|keysym| *keysym == 0) {
                // Browsers ignore the first code, which no real key has.
                self.spare.extend(Some(code).filter(|code| *code > 8));
                continue;
            }
            for shift in [false, true] {
                let held = kept | u16::from(shift);
                if let Some(keysym) = keysym(key, &types, state.group.into(), held) {
                    keymap.add(keysym, Position { code, shift });
                }
            }
        }
        Ok(Layout { positions: keymap.find_all(keys)?, spare: self.spare.clone() })
    }

    pub fn bind(&mut self, link: &Link, bindings: &[Binding]) -> Outcome<()> {
        if !self.bound.is_empty() && !self.await_read(link, TIME_TO_READ_KEYS)? {
            return Err(ErrorCode::Timeout
                .because("the app stopped reading keys partway; observe what it received")
                .into());
        }
        for Binding { code, plain, shifted } in bindings {
            if !self.spare.contains(code) {
                let error = "the backend tried to change a key that is in use; tell its author";
                return Err(ErrorCode::Internal.because(error).into());
            }
            let keysyms = [keysyms::of(plain)?.raw(), keysyms::of(shifted)?.raw()];
            self.bound.insert(*code as u8);
            link.change_keyboard_mapping(1, *code as u8, 2, &keysyms)?;
        }
        Ok(())
    }

    /// They are not pressed again, since the person may have let go by then.
    pub fn lift(&self, link: &Link) -> Outcome<()> {
        let keys = link.query_keymap()?.reply()?.keys;
        let mut down =
            (0..=255u8).filter(|code| keys[usize::from(code / 8)] >> (code % 8) & 1 == 1);
        down.try_for_each(|code| fake(link, KEY_RELEASE_EVENT, code))
    }

    pub fn unlock(&mut self, link: &Link) -> Outcome<()> {
        let state = link.xkb_get_state(core())?.reply()?;
        let locked = u16::from(state.locked_mods) & !NUM_LOCK;
        self.unlocked |= locked;
        set_locks(link, locked, 0, state.latched_mods)
    }

    pub fn restore(&mut self, link: &Link, patience: Duration) -> Outcome<()> {
        let locks = std::mem::take(&mut self.unlocked);
        set_locks(link, locks, locks, ModMask::default())?;
        if !self.bound.is_empty() {
            self.await_read(link, patience)?;
        }
        self.reader = None;
        for code in std::mem::take(&mut self.bound) {
            link.change_keyboard_mapping(1, code, 1, &[0])?;
        }
        Ok(())
    }

    /// Settling has a cap, and a slow app may still have keys queued when that passes.
    pub fn await_keys(&mut self, link: &Link) -> Outcome<()> {
        let patience = if self.bound.is_empty() { TIME_TO_CATCH_UP } else { TIME_TO_READ_KEYS };
        self.await_read(link, patience).map(drop)
    }

    /// An app looks a key up when it gets round to it, in the map as it is by then. So the map
    /// must not change until the app has answered a ping that was sent after the keys.
    pub fn await_read(&mut self, link: &Link, patience: Duration) -> Outcome<bool> {
        let Some(reader) = &self.reader else { return Ok(true) };
        let (window, pid) = (reader.window.id as u32, reader.window.app.pid);
        self.pings += 1;
        let answers = ping::send(link, window, self.pings)?;
        let (start, mut idle_looks) = (Instant::now(), 0);
        while start.elapsed() < patience {
            link.check()?;
            let done = match link.event_within(BUSY_POLL)? {
                Some(event) if ping::answerer(link, &event, self.pings).is_some() => true,
                Some(event) => {
                    link.put_aside(event);
                    false
                }
                None if answers => link.get_geometry(window)?.reply().is_err(),
                None => {
                    link.sync()?;
                    idle_looks = if is_running(pid) { 0 } else { idle_looks + 1 };
                    self.bound.is_empty() || idle_looks >= IDLE_LOOKS
                }
            };
            if done {
                self.reader = None;
                return Ok(true);
            }
        }
        Ok(!answers)
    }
}

/// Sends a key or button event through XTEST.
pub fn fake(link: &Link, kind: u8, detail: u8) -> Outcome<()> {
    link.xtest_fake_input(kind, detail, x11rb::CURRENT_TIME, x11rb::NONE, 0, 0, 0)?;
    Ok(())
}

fn core() -> xkb::DeviceSpec {
    xkb::ID::USE_CORE_KBD.into()
}

fn set_locks(link: &Link, affected: u16, locked: u16, unlatched: ModMask) -> Outcome<()> {
    if affected != 0 || unlatched != ModMask::default() {
        let (affected, locked) = (affected.into(), locked.into());
        link.xkb_latch_lock_state(core(), affected, locked, false, Group::M1, unlatched, false, 0)?;
    }
    Ok(())
}

/// What a key gives in a layout group with these modifiers held.
fn keysym(key: &KeySymMap, types: &[KeyType], group: u8, held: u16) -> Option<Keysym> {
    let group = usize::from(group.checked_rem(key.group_info & 0x0f)?);
    let kind = types.get(usize::from(*key.kt_index.get(group)?))?;
    let relevant = held & u16::from(kind.mods_mask);
    let entry =
        kind.map.iter().find(|entry| entry.active && u16::from(entry.mods_mask) == relevant);
    let level = usize::from(entry.map_or(0, |entry| entry.level));
    key.syms.get(group * usize::from(key.width) + level).map(|keysym| Keysym::new(*keysym))
}
