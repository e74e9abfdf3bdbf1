//! The latest frame of a PipeWire video stream.

mod library;
mod pod;

use crate::apps::Apps;
use agent_image::Pixels;
use library::{API, Api, Buffer, Events, Handle};
use pod::Pod;
use std::ffi::{c_char, c_int};
use std::os::fd::{IntoRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::ptr::null_mut;
use std::slice;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64};

static EVENTS: Events = Events {
    version: 0,
    destroy: 0,
    state_changed,
    control_info: 0,
    io_changed: 0,
    param_changed,
    add_buffer: 0,
    remove_buffer,
    process,
    drained: 0,
};

pub struct Video {
    api: &'static Api,
    thread: Handle,
    context: Handle,
    shared: Box<Shared>,
}

// SAFETY: the handles are used only under the loop's lock, or once its thread has stopped.
unsafe impl Send for Video {}

/// What the callbacks, which run under the loop's lock, share with the reader.
#[derive(Default)]
struct Shared {
    /// Room for the `spa_hook` that the library links into its list of listeners.
    hook: [AtomicU64; 8],
    stream: AtomicPtr<std::ffi::c_void>,
    /// Held back from the producer, so that a frame is copied only when somebody looks.
    latest: AtomicPtr<Buffer>,
    width: AtomicU32,
    height: AtomicU32,
    frames: AtomicU64,
    ended: AtomicBool,
}

/// A connection to the session's PipeWire, if that runs and its library is installed.
pub fn socket(apps: &Apps) -> Option<OwnedFd> {
    let folder = apps.variable("PIPEWIRE_RUNTIME_DIR").or(apps.variable("XDG_RUNTIME_DIR"))?;
    let path = Path::new(folder).join(apps.variable("PIPEWIRE_REMOTE").unwrap_or("pipewire-0"));
    let socket = UnixStream::connect(path).ok()?;
    API.is_some().then(|| socket.into())
}

impl Video {
    pub fn connect(socket: OwnedFd, node: u32) -> Option<Self> {
        let api = API.as_ref()?;
        rustix::io::ioctl_fionbio(&socket, true).ok()?;
        let created = |handle: Handle| (!handle.is_null()).then_some(handle);
        // SAFETY: each handle is checked before it is used, and no other thread exists until the
        // last line. `shared` is boxed, and `drop` destroys the stream before freeing it.
        unsafe {
            let thread = created((api.thread_loop_new)(c"agent-video".as_ptr(), null_mut()))?;
            let context = (api.context_new)((api.thread_loop_get_loop)(thread), null_mut(), 0);
            let video = Self { api, thread, context, shared: Box::default() };
            let socket = socket.into_raw_fd();
            let core = created((api.context_connect_fd)(created(context)?, socket, null_mut(), 0))?;
            let role = c"media.type=Video media.category=Capture media.role=Screen";
            let role = (api.properties_new_string)(role.as_ptr());
            let stream = created((api.stream_new)(core, c"agent".as_ptr(), role))?;
            video.shared.stream.store(stream, SeqCst);
            let (hook, shared) = (video.shared.hook.as_ptr(), &raw const *video.shared);
            (api.stream_add_listener)(stream, hook as Handle, &EVENTS, shared as Handle);
            let formats = Pod::accepted_formats();
            let (input, flags) = (library::DIRECTION_INPUT, library::STREAM_FLAGS);
            let connected = (api.stream_connect)(stream, input, node, flags, &formats.as_ptr(), 1);
            (connected >= 0 && (api.thread_loop_start)(thread) >= 0).then_some(video)
        }
    }

    /// How many frames have come.
    pub fn frames(&self) -> u64 {
        self.shared.frames.load(SeqCst)
    }

    pub fn has_ended(&self) -> bool {
        self.shared.ended.load(SeqCst)
    }

    pub fn latest(&self) -> Option<Pixels> {
        // SAFETY: under the lock no callback runs, so the buffer stays ours and stays mapped.
        unsafe {
            (self.api.thread_loop_lock)(self.thread);
            let Shared { latest, width, height, .. } = &*self.shared;
            let pixels = picture(latest.load(SeqCst)).and_then(|(bytes, stride)| {
                Pixels::from_rows(width.load(SeqCst), height.load(SeqCst), bytes.chunks(stride))
            });
            (self.api.thread_loop_unlock)(self.thread);
            pixels
        }
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        let stream = self.shared.stream.load(SeqCst);
        // SAFETY: the thread is stopped first, and each handle is destroyed once, after its users.
        unsafe {
            (self.api.thread_loop_stop)(self.thread);
            if !stream.is_null() {
                (self.api.stream_destroy)(stream);
            }
            if !self.context.is_null() {
                (self.api.context_destroy)(self.context);
            }
            (self.api.thread_loop_destroy)(self.thread);
        }
    }
}

/// A buffer's bytes and the length of a row. None if it holds no picture.
///
/// # Safety
/// `buffer` is null, or was dequeued and is not queued or removed while the result lives.
unsafe fn picture<'a>(buffer: *const Buffer) -> Option<(&'a [u8], usize)> {
    // SAFETY: the library keeps everything that a dequeued buffer points to valid.
    unsafe {
        let planes = buffer.as_ref()?.planes.as_ref().filter(|planes| planes.count > 0)?;
        let plane = planes.first.as_ref().filter(|plane| !plane.bytes.is_null())?;
        let chunk = plane.chunk.as_ref().filter(|chunk| chunk.size > 0 && chunk.stride > 0)?;
        let bytes = slice::from_raw_parts(plane.bytes, plane.capacity as usize);
        let bytes = bytes.get(chunk.offset as usize..)?;
        (chunk.flags & library::CHUNK_CORRUPTED == 0).then_some((bytes, chunk.stride as usize))
    }
}

unsafe extern "C" fn state_changed(shared: Handle, _: c_int, state: c_int, _: *const c_char) {
    if matches!(state, library::STATE_ERROR | library::STATE_UNCONNECTED) {
        // SAFETY: `shared` is the pointer that `connect` registered.
        unsafe { &*shared.cast::<Shared>() }.ended.store(true, SeqCst);
    }
}

unsafe extern "C" fn param_changed(shared: Handle, parameter: u32, value: *const u32) {
    let Some(api) = API.as_ref().filter(|_| parameter == pod::PARAMETER_FORMAT && !value.is_null())
    else {
        return;
    };
    // SAFETY: `shared` is the pointer that `connect` registered. A value starts with the size of
    // the body that follows its two words of header.
    unsafe {
        let shared = &*shared.cast::<Shared>();
        let body = slice::from_raw_parts(value.add(2), *value as usize / 4);
        let (width, height) = pod::video_size(body).unwrap_or_default();
        shared.width.store(width, SeqCst);
        shared.height.store(height, SeqCst);
        let buffers = Pod::accepted_buffers();
        (api.stream_update_params)(shared.stream.load(SeqCst), &buffers.as_ptr(), 1);
    }
}

unsafe extern "C" fn remove_buffer(shared: Handle, buffer: *mut Buffer) {
    // SAFETY: `shared` is the pointer that `connect` registered.
    let shared = unsafe { &*shared.cast::<Shared>() };
    if shared.latest.compare_exchange(buffer, null_mut(), SeqCst, SeqCst).is_ok() {
        // No new frame need come until the screen changes, so the stream is better started anew.
        shared.ended.store(true, SeqCst);
    }
}

unsafe extern "C" fn process(shared: Handle) {
    let Some(api) = API.as_ref() else { return };
    // SAFETY: `shared` is the pointer that `connect` registered, and each buffer that is dequeued
    // is either kept as the latest or queued again, once.
    unsafe {
        let shared = &*shared.cast::<Shared>();
        let stream = shared.stream.load(SeqCst);
        loop {
            let mut buffer = (api.stream_dequeue_buffer)(stream);
            if buffer.is_null() {
                return;
            }
            if picture(buffer).is_some() {
                buffer = shared.latest.swap(buffer, SeqCst);
                shared.frames.fetch_add(1, SeqCst);
            }
            if !buffer.is_null() {
                (api.stream_queue_buffer)(stream, buffer);
            }
        }
    }
}
