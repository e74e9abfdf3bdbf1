//! A model's Markdown, with nothing in it that can load, link or run.

use maud::{Markup, PreEscaped};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub fn render(text: &str) -> Markup {
    let mut addresses = Vec::new();
    let events = Parser::new_ext(text, Options::ENABLE_TABLES).filter_map(|event| {
        Some(match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                addresses.push(dest_url);
                return None;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                Event::Text(format!(" ({})", addresses.pop()?).into())
            }
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            // A fence's language and a column's alignment would become attributes.
            Event::Start(Tag::CodeBlock(_)) => {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
            }
            Event::Start(Tag::Table(_)) => Event::Start(Tag::Table(Vec::new())),
            other => other,
        })
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    PreEscaped(html)
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_stays_text_and_addresses_are_only_shown() {
        let text =
            "**a** <b onclick=x> [b](javascript:c) ![d](http://e/f.png)\n\n<script>g</script>";
        assert_eq!(
            super::render(text).into_string(),
            "<p><strong>a</strong> &lt;b onclick=x&gt; b (javascript:c) d (http://e/f.png)</p>\n\
             <p>&lt;script&gt;g&lt;/script&gt;</p>\n"
        );
    }
}
