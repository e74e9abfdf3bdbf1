//! The named pipe that one command prints to. With a pipe for each command, what a background job
//! prints later never lands in another command's result.

use rustix::fs::{OFlags, fcntl_setfl};
use std::ffi::CString;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

pub struct Outlet {
    reader: File,
    /// Keeps the pipe from reading as closed before the command opens it, or if it closes it early.
    writer: File,
    buffer: Vec<u8>,
}

impl Outlet {
    pub fn open(path: &Path) -> io::Result<Self> {
        let name = CString::new(path.as_os_str().as_bytes())?;
        // SAFETY: the name is a valid C string that outlives the call.
        if unsafe { libc::mkfifo(name.as_ptr(), 0o600) } != 0 {
            return Err(io::Error::last_os_error());
        }
        let reader = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
        let writer = File::options().write(true).open(path)?;
        Ok(Self { reader, writer, buffer: vec![0; 1 << 16] })
    }

    /// What has arrived, without waiting.
    pub fn read(&mut self) -> &[u8] {
        let length = self.reader.read(&mut self.buffer).unwrap_or(0);
        &self.buffer[..length]
    }

    /// Gives `keep` what is in the pipe now. What comes later is read and dropped, so that a
    /// background job neither blocks nor dies of a broken pipe.
    pub fn close(self, keep: &mut impl FnMut(&[u8])) {
        let Self { mut reader, writer, mut buffer } = self;
        drop(writer);
        let waiting = rustix::io::ioctl_fionread(&reader).unwrap_or(0);
        buffer.clear();
        let _ = (&reader).take(waiting).read_to_end(&mut buffer);
        keep(&buffer);
        if !matches!(reader.read(&mut [0]), Ok(0)) && fcntl_setfl(&reader, OFlags::empty()).is_ok()
        {
            std::thread::spawn(move || io::copy(&mut reader, &mut io::sink()));
        }
    }
}

impl AsFd for Outlet {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.reader.as_fd()
    }
}
