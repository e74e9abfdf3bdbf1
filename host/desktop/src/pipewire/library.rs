//! The part of libpipewire's C interface that reads video. It is loaded at run time, so that
//! building needs no headers and X11 desktops need no library.

use libloading::Library;
use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

pub type Handle = *mut c_void;

pub const STATE_ERROR: c_int = -1;
pub const STATE_UNCONNECTED: c_int = 0;
pub const DIRECTION_INPUT: c_int = 0;
/// Autoconnect, map buffers, and do not move to another node.
pub const STREAM_FLAGS: u32 = 0x01 | 0x04 | 0x80;
pub const CHUNK_CORRUPTED: i32 = 1;

/// Version 0 of `pw_stream_events`.
#[repr(C)]
pub struct Events {
    pub version: u32,
    pub destroy: usize,
    pub state_changed: unsafe extern "C" fn(Handle, c_int, c_int, *const c_char),
    pub control_info: usize,
    pub io_changed: usize,
    pub param_changed: unsafe extern "C" fn(Handle, u32, *const u32),
    pub add_buffer: usize,
    pub remove_buffer: unsafe extern "C" fn(Handle, *mut Buffer),
    pub process: unsafe extern "C" fn(Handle),
    pub drained: usize,
}

/// The start of `pw_buffer`.
#[repr(C)]
pub struct Buffer {
    pub planes: *const Planes,
}

/// `spa_buffer`.
#[repr(C)]
pub struct Planes {
    meta_count: u32,
    pub count: u32,
    metas: Handle,
    pub first: *const Plane,
}

/// `spa_data`.
#[repr(C)]
pub struct Plane {
    kind: u32,
    flags: u32,
    file: i64,
    map_offset: u32,
    pub capacity: u32,
    pub bytes: *const u8,
    pub chunk: *const Chunk,
}

#[repr(C)]
pub struct Chunk {
    pub offset: u32,
    pub size: u32,
    pub stride: i32,
    pub flags: i32,
}

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            _library: Library,
        }

        fn load() -> Option<Api> {
            // SAFETY: the library's initialisers are sound, each signature is the one in its
            // headers, and the pointers live no longer than the library that is kept beside them.
            unsafe {
                let library = Library::new("libpipewire-0.3.so.0").ok()?;
                let api = Api {
                    $($name: *library.get(concat!("pw_", stringify!($name)).as_bytes()).ok()?,)*
                    _library: library,
                };
                // Its warnings would go to stderr, which is the TUI.
                (api.log_set_level)(0);
                (api.init)(null_mut(), null_mut());
                (api.log_set_level)(0);
                Some(api)
            }
        }
    };
}

functions! {
    init(Handle, Handle);
    log_set_level(c_int);
    thread_loop_new(*const c_char, Handle) -> Handle;
    thread_loop_get_loop(Handle) -> Handle;
    thread_loop_start(Handle) -> c_int;
    thread_loop_lock(Handle);
    thread_loop_unlock(Handle);
    thread_loop_stop(Handle);
    thread_loop_destroy(Handle);
    context_new(Handle, Handle, usize) -> Handle;
    context_connect_fd(Handle, c_int, Handle, usize) -> Handle;
    context_destroy(Handle);
    properties_new_string(*const c_char) -> Handle;
    stream_new(Handle, *const c_char, Handle) -> Handle;
    stream_add_listener(Handle, Handle, *const Events, Handle);
    stream_connect(Handle, c_int, u32, u32, *const *const c_void, u32) -> c_int;
    stream_update_params(Handle, *const *const c_void, u32) -> c_int;
    stream_dequeue_buffer(Handle) -> *mut Buffer;
    stream_queue_buffer(Handle, *mut Buffer) -> c_int;
    stream_destroy(Handle);
}

pub static API: LazyLock<Option<Api>> = LazyLock::new(load);
