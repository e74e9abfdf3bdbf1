//! The timeline as one file that needs nothing else.

use super::{Images, document, masthead, session, title};
use crate::Timeline;
use agent_core::ImageRef;
use agent_loopback::random_token;
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::html;
use std::collections::HashSet;
use std::io::{self, Write};

/// Gives the number of images that `read` could not supply.
///
/// The images come last and as inert text, so the page can be used before they are read, and a
/// browser decodes only those on the screen. One image at a time is in memory here.
pub fn export(
    timeline: &Timeline,
    read: impl Fn(&ImageRef) -> Option<Vec<u8>>,
    out: &mut impl Write,
) -> io::Result<usize> {
    const END: &str = "</body></html>";
    let body = html! { (masthead(html! {})) main { (session(timeline, Images::Embedded)) } };
    let page =
        document(&title(timeline), &random_token()?, "img-src data:", "", body).into_string();
    out.write_all(page.trim_end_matches(END).as_bytes())?;

    let (mut written, mut missing) = (HashSet::new(), 0);
    let shots = timeline.rows.iter().flat_map(|row| &row.call).flat_map(|call| &call.shots);
    for image in shots.map(|shot| &shot.image).filter(|image| written.insert(image.hash)) {
        match read(image) {
            Some(png) => write!(
                out,
                "\n<script type=\"text/plain\" id=\"{}\">data:image/png;base64,{}</script><wbr>",
                image.hash,
                BASE64_STANDARD.encode(png)
            )?,
            None => missing += 1,
        }
    }
    writeln!(out, "{END}")?;
    out.flush().map(|()| missing)
}
