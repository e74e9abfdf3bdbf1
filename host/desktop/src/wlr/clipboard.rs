//! Borrowing the clipboard through wlr-data-control.

use super::link::{Link, lock, on_event};
use crate::apps::Apps;
use crate::clipboard::{self, Formats, Lender, MAX_BYTES, TIME_TO_HAND_OVER, Taken, cannot_save};
use crate::display::{Content, Result, lost};
use agent_ticket::Ticket;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use wayland_client::Proxy;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_protocols_wlr::data_control::v1::client::{
    zwlr_data_control_device_v1::{self as device, ZwlrDataControlDeviceV1 as Device},
    zwlr_data_control_manager_v1::ZwlrDataControlManagerV1 as Manager,
    zwlr_data_control_offer_v1::{self as offer, ZwlrDataControlOfferV1 as Offer},
    zwlr_data_control_source_v1::{self as source, ZwlrDataControlSourceV1 as Source},
};

/// Plasma's clipboard history reads only this of an offer that has it.
const NO_HISTORY: &str = "x-kde-passwordManagerHint";

type Current = Arc<Mutex<Option<Offer>>>;
type Names = Mutex<Vec<String>>;

pub struct Served {
    formats: Formats,
    taken: Taken,
}

on_event!(
    Device,
    Current,
    |_, event, current| {
        if let device::Event::Selection { id } = event {
            std::mem::replace(&mut *lock(current), id).iter().for_each(Offer::destroy);
        }
    },
    device::EVT_DATA_OFFER_OPCODE => (Offer, Names::default())
);

on_event!(Offer, Names, |_, event, names| {
    if let offer::Event::Offer { mime_type } = event {
        lock(names).push(mime_type);
    }
});

on_event!(Source, Served, |source, event, served| match event {
    source::Event::Send { mime_type, fd } => {
        let Some((_, bytes)) = served.formats.iter().find(|(name, _)| *name == mime_type) else {
            return;
        };
        // The reader may be slow, or may be this very connection's caller.
        let (bytes, taken) = (bytes.clone(), served.taken.clone());
        let is_content = mime_type != NO_HISTORY;
        std::thread::spawn(move || {
            if File::from(fd).write_all(&bytes).is_ok() && is_content {
                taken.set(true);
            }
        });
    }
    source::Event::Cancelled => source.destroy(),
    _ => {}
});

pub struct Clipboard {
    apps: Apps,
    borrowed: Option<Borrowed>,
}

struct Borrowed {
    connection: DataControl,
    offer: Source,
    saved: Formats,
}

/// A connection of its own, since what it puts back must outlast the display's.
struct DataControl {
    link: Link,
    manager: Manager,
    device: Device,
    current: Current,
}

impl Clipboard {
    pub fn new(apps: &Apps) -> Self {
        Self { apps: apps.clone(), borrowed: None }
    }
}

impl Lender for Clipboard {
    fn offer(&mut self, contents: &[Content], ticket: &Ticket) -> Result<Taken> {
        let mut connection = DataControl::connect(&self.apps, ticket)?;
        let mut earlier = self.borrowed.take().filter(Borrowed::is_still_ours);
        let saved = match &mut earlier {
            Some(earlier) => std::mem::take(&mut earlier.saved),
            None => connection.save()?,
        };
        connection.link.ticket = None;
        let taken = Taken::default();
        let mut formats = clipboard::formats(contents);
        formats.push((NO_HISTORY.into(), b"secret"[..].into()));
        let offer = connection.serve(formats, taken.clone());
        let borrowed = self.borrowed.insert(Borrowed { connection, offer, saved });
        borrowed.connection.link.sync().map(|()| taken)
    }

    fn give_back(&mut self) -> Result<()> {
        let borrowed = self.borrowed.take().filter(Borrowed::is_still_ours);
        let Some(Borrowed { connection, saved, .. }) = borrowed else { return Ok(()) };
        if saved.is_empty() {
            connection.device.set_selection(None);
            return connection.link.sync();
        }
        let source = connection.serve(saved, Taken::default());
        connection.link.sync()?;
        std::thread::spawn(move || {
            while source.is_alive() && connection.link.sync().is_ok() {
                std::thread::sleep(Duration::from_secs(60));
            }
        });
        Ok(())
    }
}

impl Borrowed {
    fn is_still_ours(&self) -> bool {
        self.connection.link.sync().is_ok() && self.offer.is_alive()
    }
}

impl DataControl {
    fn connect(apps: &Apps, ticket: &Ticket) -> Result<Self> {
        let link = Link::connect(apps, ticket)?;
        let (seat, manager): (WlSeat, Manager) = (link.bind(1, ())?, link.bind(1, ())?);
        let current = Current::default();
        let device = manager.get_data_device(&seat, &link.queue, current.clone());
        link.sync().map(|()| Self { link, manager, device, current })
    }

    fn serve(&self, formats: Formats, taken: Taken) -> Source {
        let served = Served { formats: formats.clone(), taken };
        let source = self.manager.create_data_source(&self.link.queue, served);
        formats.into_iter().for_each(|(name, _)| source.offer(name));
        self.device.set_selection(Some(&source));
        source
    }

    fn save(&self) -> Result<Formats> {
        let link = &self.link;
        let Some(offer) = lock(&self.current).clone() else { return Ok(Formats::new()) };
        let names = offer.data::<Names>().map(|names| lock(names).clone()).unwrap_or_default();
        let (end, mut room) = (Instant::now() + TIME_TO_HAND_OVER, MAX_BYTES);
        let mut formats = Formats::new();
        for name in clipboard::worth_saving(names) {
            let (mut reader, writer) = std::io::pipe().map_err(lost)?;
            offer.receive(name.clone(), writer.as_fd());
            drop(writer);
            link.sync()?;
            let (mut bytes, mut chunk) = (Vec::new(), vec![0; 1 << 16]);
            loop {
                link.ticket.iter().try_for_each(|ticket| ticket.check())?;
                if Instant::now() > end {
                    return Err(cannot_save("its owner does not answer"));
                }
                let moment = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };
                if poll(&mut [PollFd::new(&reader, PollFlags::IN)], Some(&moment)) != Ok(1) {
                    continue;
                }
                let length =
                    reader.read(&mut chunk).map_err(|_| cannot_save("it is unreadable"))?;
                room = room.checked_sub(length).ok_or_else(|| cannot_save("it is too large"))?;
                bytes.extend_from_slice(&chunk[..length]);
                if length == 0 {
                    break;
                }
            }
            formats.push((name, bytes.into()));
        }
        Ok(formats)
    }
}
