//! PipeWire's parameters: each value is its size, its type and its body, padded to eight bytes.

use std::ffi::c_void;

pub const PARAMETER_FORMAT: u32 = 4;
const PARAMETER_ACCEPTED_FORMATS: u32 = 3;
const PARAMETER_BUFFERS: u32 = 5;

const ID: u32 = 3;
const INT: u32 = 4;
const OBJECT: u32 = 0x0f;
const CHOICE: u32 = 0x13;
const OBJECT_FORMAT: u32 = 0x4_0003;
const OBJECT_BUFFERS: u32 = 0x4_0004;

const MEDIA_TYPE: u32 = 1;
const MEDIA_SUBTYPE: u32 = 2;
const VIDEO_FORMAT: u32 = 0x2_0001;
const VIDEO_SIZE: u32 = 0x2_0003;
const DATA_TYPE: u32 = 6;

/// A value at the alignment that PipeWire needs.
#[repr(C, align(8))]
pub struct Pod([u32; 32]);

impl Pod {
    /// Raw video in the byte order of `Pixels`, at any size.
    pub fn accepted_formats() -> Self {
        let (video, raw, any_of, bgrx, bgra) = (2, 1, 3, 8, 12);
        let formats = value(CHOICE, &[any_of, 0, 4, ID, bgrx, bgrx, bgra]);
        let properties = [
            (MEDIA_TYPE, value(ID, &[video])),
            (MEDIA_SUBTYPE, value(ID, &[raw])),
            (VIDEO_FORMAT, formats),
        ];
        Self::object(OBJECT_FORMAT, PARAMETER_ACCEPTED_FORMATS, &properties)
    }

    /// Buffers in memory that can be mapped, and not on a graphics card.
    pub fn accepted_buffers() -> Self {
        let (as_flags, pointer_or_file) = (4, 1 << 1 | 1 << 2);
        let kinds = value(CHOICE, &[as_flags, 0, 4, INT, pointer_or_file]);
        Self::object(OBJECT_BUFFERS, PARAMETER_BUFFERS, &[(DATA_TYPE, kinds)])
    }

    pub fn as_ptr(&self) -> *const c_void {
        self.0.as_ptr().cast()
    }

    fn object(kind: u32, parameter: u32, properties: &[(u32, Vec<u32>)]) -> Self {
        let properties =
            properties.iter().flat_map(|(key, value)| [&[*key, 0], &value[..]].concat());
        let words = value(OBJECT, &Vec::from_iter([kind, parameter].into_iter().chain(properties)));
        let mut pod = Self([0; 32]);
        pod.0[..words.len()].copy_from_slice(&words);
        pod
    }
}

fn value(kind: u32, body: &[u32]) -> Vec<u32> {
    let mut words = [&[size_of_val(body) as u32, kind], body].concat();
    words.resize(words.len().next_multiple_of(2), 0);
    words
}

/// The width and height in the body of a format.
pub fn video_size(body: &[u32]) -> Option<(u32, u32)> {
    let mut rest = body.get(2..)?;
    while let [key, _, size, kind, value @ ..] = rest {
        if *key == VIDEO_SIZE {
            let value = if *kind == CHOICE { value.get(4..)? } else { value };
            return Some((*value.first()?, *value.get(1)?));
        }
        rest = value.get(size.div_ceil(8) as usize * 2..)?;
    }
    None
}
