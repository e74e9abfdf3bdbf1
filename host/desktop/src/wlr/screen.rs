//! Monitors, and their pixels through wlr-screencopy.

use super::link::{Forward, Link, lock, on_event};
use crate::display::{Result, lost};
use crate::memory::SharedMemory;
use crate::screens;
use agent_core::ErrorCode;
use agent_core::backend::{Monitor, Rect};
use agent_image::Pixels;
use std::collections::BTreeMap;
use std::os::fd::AsFd;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use wayland_client::protocol::wl_output::{self, WlOutput};
use wayland_client::protocol::wl_shm::{Format, WlShm};
use wayland_client::{Proxy, WEnum};
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_manager_v1::ZxdgOutputManagerV1;
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_v1::{self, ZxdgOutputV1};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_frame_v1::{
    Event as FrameEvent, Flags, ZwlrScreencopyFrameV1,
};
use wayland_protocols_wlr::screencopy::v1::client::zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1;

#[derive(Clone, Copy, Default)]
pub struct Geometry {
    bounds: Rect,
    /// In the panel's own pixels and orientation.
    mode: (i32, i32),
    /// `wl_output`'s number: quarter turns in the low two bits, and 4 for a mirror.
    transform: u32,
}

type Shared = Arc<Mutex<Geometry>>;

on_event!(WlOutput, Shared, |_, event, geometry| match event {
    wl_output::Event::Mode { width, height, .. } => lock(geometry).mode = (width, height),
    wl_output::Event::Geometry { transform, .. } => lock(geometry).transform = transform.into(),
    _ => {}
});

on_event!(ZxdgOutputV1, Shared, |_, event, geometry| {
    let bounds = &mut lock(geometry).bounds;
    match event {
        zxdg_output_v1::Event::LogicalPosition { x, y } => (bounds.x, bounds.y) = (x, y),
        zxdg_output_v1::Event::LogicalSize { width, height } => {
            (bounds.width, bounds.height) = (width.unsigned_abs(), height.unsigned_abs());
        }
        _ => {}
    }
});

pub struct Screen {
    shm: WlShm,
    copier: ZwlrScreencopyManagerV1,
    layout: ZxdgOutputManagerV1,
    /// By their names in the registry.
    outputs: BTreeMap<u32, Output>,
}

struct Output {
    handle: WlOutput,
    geometry: Shared,
    memory: Option<SharedMemory>,
}

/// A frame that has been asked for.
struct Copy {
    frame: ZwlrScreencopyFrameV1,
    events: Receiver<FrameEvent>,
}

impl Screen {
    pub fn new(link: &Link) -> Result<Self> {
        // Up to version 2 a frame offers exactly one kind of buffer, in shared memory.
        let (shm, copier, layout) = (link.bind(1, ())?, link.bind(2, ())?, link.bind(2, ())?);
        Ok(Self { shm, copier, layout, outputs: BTreeMap::new() })
    }

    pub fn monitors(&mut self, link: &Link) -> Result<Vec<Monitor>> {
        link.sync()?;
        let mut listed = link.globals.contents().clone_list();
        listed.retain(|global| global.interface == WlOutput::interface().name);
        self.outputs.retain(|name, _| listed.iter().any(|global| global.name == *name));
        listed.retain(|global| !self.outputs.contains_key(&global.name));
        for global in listed {
            let (registry, geometry) = (link.globals.registry(), Shared::default());
            let handle = registry.bind(global.name, 2, &link.queue, geometry.clone());
            self.layout.get_xdg_output(&handle, &link.queue, geometry.clone());
            self.outputs.insert(global.name, Output { handle, geometry, memory: None });
            link.sync()?;
        }
        Ok(self.outputs.values().map(|output| lock(&output.geometry).monitor()).collect())
    }

    /// The box around every monitor, as of the last [`Screen::monitors`].
    pub fn bounds(&self) -> Result<Rect> {
        let all = self.outputs.values().map(|output| lock(&output.geometry).bounds);
        Some(screens::around(all)).filter(|all| all.width > 0).ok_or_else(|| {
            ErrorCode::ActionUnavailable.because("no monitor is on; ask the person to turn one on")
        })
    }

    /// The monitors that show some of `area`, as one picture.
    pub fn capture(&mut self, link: &Link, area: Rect) -> Result<(Pixels, Rect)> {
        let mut monitors = Vec::new();
        for output in self.outputs.values_mut() {
            let Geometry { bounds, transform, .. } = *lock(&output.geometry);
            if bounds.intersection(&area).is_some() {
                let (sender, events) = channel();
                let frame =
                    self.copier.capture_output(0, &output.handle, &link.queue, Forward(sender));
                monitors.push((
                    bounds,
                    output.read(link, &self.shm, &Copy { frame, events }, transform)?,
                ));
            }
        }
        Ok(screens::compose(&monitors))
    }
}

impl Geometry {
    fn monitor(&self) -> Monitor {
        let across = if self.transform & 1 == 1 { self.mode.1 } else { self.mode.0 };
        Monitor { bounds: self.bounds, scale: across as f32 / self.bounds.width.max(1) as f32 }
    }
}

impl Output {
    fn read(&mut self, link: &Link, shm: &WlShm, copy: &Copy, transform: u32) -> Result<Pixels> {
        let refused = || {
            ErrorCode::StaleState
                .because("the compositor could not copy a monitor, which may be off; observe again")
        };
        let FrameEvent::Buffer { format: WEnum::Value(format), width, height, stride } =
            link.next(&copy.events)?
        else {
            return Err(refused());
        };
        let size = stride as usize * height as usize;
        let kept = self.memory.take().filter(|memory| memory.bytes().len() == size);
        let memory = kept.map_or_else(|| SharedMemory::new(size), Ok).map_err(lost)?;
        let pool = shm.create_pool(memory.file.as_fd(), size as i32, &link.queue, ());
        let [across, down, step] = [width, height, stride].map(|length| length as i32);
        let buffer = pool.create_buffer(0, across, down, step, format, &link.queue, ());
        pool.destroy();
        copy.frame.copy(&buffer);
        let mut upside_down = false;
        let copied = loop {
            match link.next(&copy.events) {
                Ok(FrameEvent::Flags { flags }) => {
                    upside_down = flags == WEnum::Value(Flags::YInvert)
                }
                Ok(FrameEvent::Ready { .. }) => break Ok(()),
                Ok(FrameEvent::Failed) => break Err(refused()),
                Ok(_) => {}
                Err(error) => break Err(error),
            }
        };
        buffer.destroy();
        copied?;

        let mut rows: Vec<_> = self.memory.insert(memory).bytes().chunks(stride as usize).collect();
        if upside_down {
            rows.reverse();
        }
        let pixels = Pixels::from_rows(width, height, rows.into_iter());
        pixels.and_then(|pixels| upright(in_bgrx(pixels, format)?, transform)).ok_or_else(|| {
            ErrorCode::ActionUnavailable.because(format!(
                "the monitor's pixel format {format:?} cannot be read; set it to 8 bits a colour"
            ))
        })
    }
}

impl Drop for Copy {
    fn drop(&mut self) {
        self.frame.destroy();
    }
}

fn in_bgrx(pixels: Pixels, format: Format) -> Option<Pixels> {
    // The position of the top 8 bits of blue, green and red in each little-endian word.
    let shifts = match format {
        Format::Xrgb8888 | Format::Argb8888 => return Some(pixels),
        Format::Xbgr8888 | Format::Abgr8888 => [16, 8, 0, 0],
        Format::Xrgb2101010 | Format::Argb2101010 => [2, 12, 22, 0],
        Format::Xbgr2101010 | Format::Abgr2101010 => [22, 12, 2, 0],
        _ => return None,
    };
    let words = pixels.bgrx().as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
    let bytes = words.flat_map(|word| shifts.map(|shift| (word >> shift) as u8));
    Pixels::from_bgrx(pixels.width(), pixels.height(), bytes.collect())
}

/// A frame comes as the panel scans it, which on a turned monitor is not as the person sees it.
fn upright(pixels: Pixels, transform: u32) -> Option<Pixels> {
    if transform == 0 {
        return Some(pixels);
    }
    let (across, down) = (pixels.width() as usize, pixels.height() as usize);
    let (width, height) = if transform & 1 == 1 { (down, across) } else { (across, down) };
    let source = pixels.bgrx().as_chunks::<4>().0;
    let pixel = |x: usize, y: usize| {
        let x = if transform & 4 == 0 { x } else { width - 1 - x };
        let (column, row) = match transform & 3 {
            0 => (x, y),
            1 => (y, width - 1 - x),
            2 => (width - 1 - x, height - 1 - y),
            _ => (height - 1 - y, x),
        };
        source[row * across + column]
    };
    let bytes = (0..height).flat_map(|y| (0..width).flat_map(move |x| pixel(x, y)));
    Pixels::from_bgrx(width as u32, height as u32, bytes.collect())
}
