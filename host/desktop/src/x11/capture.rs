//! Pixels of the screen, and of windows whatever covers them.

use super::backing::Backing;
use super::link::{Link, Outcome};
use super::scene::{Entry, Scene, rect};
use crate::apps::Apps;
use crate::display::{gone, not_showing};
use crate::memory::SharedMemory;
use crate::region::{subtract, within};
use agent_core::ErrorCode;
use agent_core::backend::{Rect, Window, WindowKind};
use agent_image::Pixels;
use x11rb::connection::Connection;
use x11rb::protocol::shm::ConnectionExt as _;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};

#[derive(Default)]
pub struct Camera {
    segment: Option<(u32, SharedMemory)>,
    /// Kept for its memory, since fresh pages take longer than the capture does.
    latest: Option<Pixels>,
}

impl Camera {
    pub fn screen(&mut self, link: &Link) -> Outcome<Pixels> {
        let size = link.get_geometry(link.root)?.reply()?;
        self.read(link, link.root, rect(0, 0, size.width, size.height))
    }

    /// The screen as it would look with only these windows on it, less what others cover.
    pub fn some_windows(
        &mut self,
        link: &Link,
        apps: &Apps,
        shown: &dyn Fn(&Window) -> bool,
    ) -> Outcome<Pixels> {
        link.exclusively(|| {
            let scene = Scene::read(link, apps)?;
            let mut canvas = Pixels::black(scene.screen.width, scene.screen.height);
            for entry in scene.showing().rev() {
                if shown(&entry.window) {
                    self.draw(link, &scene, entry, &mut canvas, scene.screen)?;
                } else {
                    canvas.blank(entry.outline());
                }
            }
            Ok(canvas)
        })
    }

    pub fn window(&mut self, link: &Link, apps: &Apps, id: u64) -> Outcome<(Pixels, Rect)> {
        let mut backing = None;
        let captured = self.window_into(link, apps, id, &mut backing);
        if let Some(backing) = backing {
            backing.release(link)?;
        }
        captured
    }

    fn window_into(
        &mut self,
        link: &Link,
        apps: &Apps,
        id: u64,
        backing: &mut Option<Backing>,
    ) -> Outcome<(Pixels, Rect)> {
        loop {
            let captured = link.exclusively(|| {
                let scene = Scene::read(link, apps)?;
                let entry = scene.find(id).ok_or_else(gone)?;
                if entry.window.hidden {
                    return Err(not_showing().into());
                }
                let area = entry.window.bounds;
                let mut canvas = Pixels::black(area.width, area.height);
                if let Some(backing) = backing {
                    backing.draw(self, link, entry, &mut canvas)?;
                } else {
                    let unseen = unseen(&scene, entry);
                    if unseen.is_empty() {
                        self.draw(link, &scene, entry, &mut canvas, area)?;
                    } else {
                        *backing = Some(Backing::begin(link, entry, unseen)?);
                        return Ok(None);
                    }
                }
                for menu in scene.showing().rev().filter(|other| is_menu_of(other, entry)) {
                    self.draw(link, &scene, menu, &mut canvas, area)?;
                }
                Ok(Some((canvas, area)))
            })?;
            match (captured, backing.as_mut()) {
                (None, Some(backing)) => backing.await_repaint(link)?,
                (captured, _) => return Ok(captured.ok_or_else(gone)?),
            }
        }
    }

    /// Draws the part of a window that nothing covers, on a canvas that shows `area`.
    fn draw(
        &mut self,
        link: &Link,
        scene: &Scene,
        entry: &Entry,
        canvas: &mut Pixels,
        area: Rect,
    ) -> Outcome<()> {
        let on_screen = entry.window.bounds.intersection(&scene.screen);
        let part = on_screen.and_then(|part| part.intersection(&area)?.intersection(&entry.frame));
        let Some(part) = part else { return Ok(()) };
        let pixels = self.read(link, entry.top, within(part, entry.frame))?;
        let covers = scene.showing().take_while(|other| other.top != entry.top);
        for piece in covers.fold(vec![part], |parts, cover| subtract(parts, cover.outline())) {
            if let Some(pixels) = pixels.crop(within(piece, part)) {
                canvas.draw(&pixels, piece.x - area.x, piece.y - area.y);
            }
        }
        Ok(())
    }

    pub fn read(&mut self, link: &Link, drawable: u32, area: Rect) -> Outcome<Pixels> {
        let (x, y, width, height) =
            (area.x as i16, area.y as i16, area.width as u16, area.height as u16);
        let size = usize::from(width) * usize::from(height) * 4;
        if self.segment.as_ref().is_none_or(|(_, memory)| memory.bytes().len() < size) {
            self.attach(link, size)?;
        }
        let format = ImageFormat::Z_PIXMAP;
        let (depth, bytes) = if let Some((id, memory)) = &self.segment {
            let asked =
                link.shm_get_image(drawable, x, y, width, height, !0, format.into(), *id, 0);
            let depth = asked?.reply()?.depth;
            let mut bytes = self.latest.take().map(Pixels::recycle).unwrap_or_default();
            bytes.extend_from_slice(&memory.bytes()[..size]);
            (depth, bytes)
        } else {
            let image = link.get_image(format, drawable, x, y, width, height, !0)?.reply()?;
            (image.depth, image.data)
        };
        let pixels = Pixels::from_bgrx(area.width, area.height, bytes);
        self.latest.clone_from(&pixels);
        Ok(pixels.filter(|_| matches!(depth, 24 | 32)).ok_or_else(|| {
            ErrorCode::ActionUnavailable
                .because(format!("the X server has depth {depth}; start it with depth 24"))
        })?)
    }

    /// Leaves no segment if the server cannot share memory with us, as when it is remote.
    fn attach(&mut self, link: &Link, size: usize) -> Outcome<()> {
        if let Some((id, _)) = self.segment.take() {
            link.shm_detach(id)?;
        }
        let Some(memory) = link.is_local.then(|| SharedMemory::new(size).ok()).flatten() else {
            return Ok(());
        };
        let id = link.generate_id()?;
        let asked =
            memory.file.try_clone().ok().and_then(|it| link.shm_attach_fd(id, it, false).ok());
        if asked.is_some_and(|asked| asked.check().is_ok()) {
            self.segment = Some((id, memory));
        }
        Ok(())
    }
}

fn is_menu_of(menu: &Entry, entry: &Entry) -> bool {
    menu.window.kind == WindowKind::Popup
        && menu.window.app == entry.window.app
        && menu.top != entry.top
}

/// The parts of a window that are off the screen, or under something other than its own menus.
fn unseen(scene: &Scene, entry: &Entry) -> Vec<Rect> {
    let bounds = entry.window.bounds;
    let in_front = scene.showing().take_while(|other| other.top != entry.top);
    let covers = in_front.filter(|other| !is_menu_of(other, entry));
    let covered = covers.filter_map(|cover| cover.outline().intersection(&bounds));
    covered.chain(subtract(vec![bounds], scene.screen)).collect()
}
