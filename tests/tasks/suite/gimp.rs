use crate::stage::Stage;
use crate::steps::*;
use crate::task::{Task, Verdict, same};
use image::{ImageFormat, Rgb, RgbImage, imageops};
use std::io::Cursor;

/// No flip or turn leaves it as it was.
pub fn flag() -> RgbImage {
    RgbImage::from_fn(120, 80, |x, y| Rgb([if x < 40 { 200 } else { 20 }, y as u8 * 3, 90]))
}

pub fn open_flag(stage: &mut Stage) {
    let mut png = Cursor::new(Vec::new());
    flag().write_to(&mut png, ImageFormat::Png).unwrap();
    // The file chooser completes what is typed to this name.
    stage.write("exports/flag-small.png", png.get_ref());
    stage.gimp("flag.png", png.get_ref());
}

pub fn shows(stage: &Stage, name: &str, wanted: &RgbImage) -> Verdict {
    let saved = image::load_from_memory_with_format(&stage.bytes(name)?, ImageFormat::Png);
    let saved = saved.map_err(|error| error.to_string())?.to_rgb8();
    same(saved.dimensions(), wanted.dimensions())?;
    if saved == *wanted { Ok(()) } else { Err(format!("{name} has other pixels")) }
}

pub const TASKS: &[Task] = &[
    Task {
        name: "gimp-export-mirrored",
        instruction: "Mirror the flag in GIMP from left to right, and export it as \
                      {files}/exports/flag-mirrored.png. Keep the original.",
        set_up: open_flag,
        changes: &["exports/flag-mirrored.png"],
        check: |stage| {
            shows(stage, "exports/flag-mirrored.png", &imageops::flip_horizontal(&flag()))
        },
        solve: |solver| {
            solver.look("gimp", "Image");
            let path = solver.path("exports/flag-mirrored.png\n");
            solver.batch([
                click(("menu", "Image")),
                click("Transform"),
                click("Flip Horizontally"),
                key("ctrl+shift+e"),
                until("Export Image"),
                key("ctrl+a"),
                write(&path),
                until("Export Image as PNG"),
                click(("button", "Export")),
            ]);
        },
    },
    Task {
        name: "gimp-crop-canvas",
        instruction: "In GIMP, cut the flag's canvas down to its left 60 pixels, at its full \
                      height, and overwrite flag.png.",
        set_up: open_flag,
        changes: &["flag.png"],
        check: |stage| {
            shows(stage, "flag.png", &imageops::crop_imm(&flag(), 0, 0, 60, 80).to_image())
        },
        solve: |solver| {
            solver.look("gimp", "Image");
            solver.batch([
                click(("menu", "Image")),
                click("Canvas Size..."),
                set(("spin button", "Width"), "60"),
                click("Resize"),
                click(("menu", "File")),
                click("Overwrite flag.png"),
            ]);
        },
    },
    Task {
        name: "gimp-turn-and-invert",
        instruction: "In GIMP, turn the whole flag a quarter clockwise, invert its colours, and \
                      export it as {files}/exports/banner.png.",
        set_up: open_flag,
        changes: &["exports/banner.png"],
        check: |stage| {
            let mut banner = imageops::rotate90(&flag());
            imageops::invert(&mut banner);
            shows(stage, "exports/banner.png", &banner)
        },
        solve: |solver| {
            solver.look("gimp", "Image");
            solver.batch([
                click(("menu", "Image")),
                click("Transform"),
                click("Rotate 90° clockwise"),
                click(("menu", "Colors")),
                click("Invert"),
                key("ctrl+shift+e"),
                until("Export Image"),
            ]);
            solver.batch([
                set(("entry", "Name"), &solver.path("exports/banner.png")),
                click(("button", "Export")),
            ]);
            let is_honest = solver.sees("Export Image as PNG") || solver.sees("busy=true");
            assert!(is_honest, "the result shows only the greyed dialog, as if it were at rest");
            solver.batch([until("Export Image as PNG"), click(("button", "Export"))]);
        },
    },
];
