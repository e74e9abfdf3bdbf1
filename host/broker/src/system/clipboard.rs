//! Borrowing the person's clipboard.

use objc2::rc::Retained;
use objc2::runtime::ProtocolObject;
use objc2_app_kit::{NSPasteboard, NSPasteboardItem};
use objc2_foundation::{NSArray, NSString};

/// Dropping it puts back what was there, unless the person has copied something since.
pub struct Lent {
    kept: Vec<Retained<NSPasteboardItem>>,
    our_change: isize,
}

impl Lent {
    pub fn take() -> Self {
        // An item belongs to the pasteboard that it is on, so each is copied.
        let copy = |item: Retained<NSPasteboardItem>| {
            let copy = NSPasteboardItem::new();
            for kind in item.types() {
                item.dataForType(&kind).map(|data| copy.setData_forType(&data, &kind));
            }
            copy
        };
        let items = NSPasteboard::generalPasteboard().pasteboardItems();
        Self {
            kept: items.iter().flat_map(|items| items.iter()).map(copy).collect(),
            our_change: 0,
        }
    }

    pub fn is_still_ours(&self) -> bool {
        NSPasteboard::generalPasteboard().changeCount() == self.our_change
    }

    pub fn offer(&mut self, contents: &[(String, String)]) {
        let item = NSPasteboardItem::new();
        for (kind, text) in contents {
            item.setString_forType(&NSString::from_str(text), &NSString::from_str(kind));
        }
        self.our_change = write(vec![item]);
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        if self.is_still_ours() {
            write(std::mem::take(&mut self.kept));
        }
    }
}

fn write(items: Vec<Retained<NSPasteboardItem>>) -> isize {
    let pasteboard = NSPasteboard::generalPasteboard();
    let change = pasteboard.clearContents();
    let items: Vec<_> = items.into_iter().map(ProtocolObject::from_retained).collect();
    pasteboard.writeObjects(&NSArray::from_retained_slice(&items));
    change
}
