//! Memory that a display server writes frames into.

use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, ftruncate, memfd_create};
use rustix::mm::{MapFlags, ProtFlags, mmap, munmap};
use std::ffi::c_void;
use std::os::fd::OwnedFd;
use std::{io, ptr, slice};

pub struct SharedMemory {
    pub file: OwnedFd,
    start: *mut c_void,
    size: usize,
}

// SAFETY: the mapping belongs to this value alone, and to no thread.
unsafe impl Send for SharedMemory {}

impl SharedMemory {
    pub fn new(size: usize) -> io::Result<Self> {
        let file = memfd_create("frame", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
        ftruncate(&file, size as u64)?;
        fcntl_add_seals(&file, SealFlags::SHRINK)?;
        // SAFETY: a new mapping of a file that has this size and cannot shrink.
        let start =
            unsafe { mmap(ptr::null_mut(), size, ProtFlags::READ, MapFlags::SHARED, &file, 0)? };
        Ok(Self { file, start, size })
    }

    /// Read this only after the server has said that it is done writing.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the mapping is `size` readable bytes until `self` is dropped.
        unsafe { slice::from_raw_parts(self.start.cast(), self.size) }
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `new` made, and no borrow of it is left.
        let _ = unsafe { munmap(self.start, self.size) };
    }
}
