//! Screenshots through ScreenCaptureKit.

use super::scene::rect;
use crate::Reply;
use agent_core::backend::Rect;
use agent_core::{CallError, ErrorCode};
use block2::RcBlock;
use objc2::AllocAnyThread;
use objc2::rc::Retained;
use objc2_core_foundation::{CGPoint, CGRect, CGSize};
use objc2_core_graphics::{
    CGBitmapContextCreate, CGColorSpace, CGContext, CGImage, CGImageAlphaInfo, CGImageByteOrderInfo,
};
use objc2_foundation::{NSArray, NSError};
use objc2_screen_capture_kit::{
    SCContentFilter, SCScreenshotManager, SCShareableContent, SCStreamConfiguration, SCWindow,
};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

const ANSWER_TIME: Duration = Duration::from_secs(10);

pub fn monitor(bounds: Rect, scale: f32, only: Option<&[u64]>) -> Result<Reply, CallError> {
    let content = shareable_content()?;
    // SAFETY: these only read the snapshot, and make a filter from its own objects.
    let filter = unsafe {
        let display = content.displays().iter().find(|display| rect(display.frame()) == bounds);
        let display = display.ok_or_else(|| gone("monitor"))?;
        let listed = |window: &Retained<SCWindow>| {
            only.is_some_and(|ids| ids.contains(&window.windowID().into()))
        };
        let windows = NSArray::from_retained_slice(
            &content.windows().iter().filter(listed).collect::<Vec<_>>(),
        );
        match only {
            Some(_) => SCContentFilter::initWithDisplay_includingWindows(
                SCContentFilter::alloc(),
                &display,
                &windows,
            ),
            None => SCContentFilter::initWithDisplay_excludingWindows(
                SCContentFilter::alloc(),
                &display,
                &windows,
            ),
        }
    };
    screenshot(&filter, bounds, scale)
}

pub fn window(id: u64) -> Result<Reply, CallError> {
    let content = shareable_content()?;
    // SAFETY: these only read the snapshot, and make a filter from its own objects.
    let (filter, bounds, scale) = unsafe {
        let window = content.windows().iter().find(|window| u64::from(window.windowID()) == id);
        let window = window.ok_or_else(|| gone("window"))?;
        let filter =
            SCContentFilter::initWithDesktopIndependentWindow(SCContentFilter::alloc(), &window);
        let scale = filter.pointPixelScale();
        (filter, rect(window.frame()), scale)
    };
    screenshot(&filter, bounds, scale)
}

fn shareable_content() -> Result<Retained<SCShareableContent>, CallError> {
    let (sender, receiver) = channel();
    let handler = RcBlock::new(move |content: *mut SCShareableContent, error: *mut NSError| {
        // SAFETY: each pointer is null or valid during the callback, and the snapshot never changes.
        let _ =
            sender.send(unsafe { Retained::retain(content).ok_or_else(|| failed(error.as_ref())) });
    });
    // SAFETY: the handler has the documented signature.
    unsafe { SCShareableContent::getShareableContentWithCompletionHandler(&handler) };
    awaited(&receiver)
}

fn screenshot(filter: &SCContentFilter, bounds: Rect, scale: f32) -> Result<Reply, CallError> {
    let (sender, receiver) = channel();
    let handler = RcBlock::new(move |image: *mut CGImage, error: *mut NSError| {
        // SAFETY: each pointer is null or valid during the callback.
        let (image, error) = unsafe { (image.as_ref(), error.as_ref()) };
        let _ = sender.send(image.and_then(pixels).ok_or_else(|| failed(error)));
    });
    let in_pixels = |points: u32| (points as f32 * scale).round() as _;
    // SAFETY: the setters take plain values, and the handler has the documented signature.
    unsafe {
        let configuration = SCStreamConfiguration::new();
        configuration.setWidth(in_pixels(bounds.width));
        configuration.setHeight(in_pixels(bounds.height));
        configuration.setShowsCursor(false);
        configuration.setIgnoreShadowsSingleWindow(true);
        SCScreenshotManager::captureImageWithFilter_configuration_completionHandler(
            filter,
            &configuration,
            Some(&handler),
        );
    }
    awaited(&receiver)
}

/// Drawing the image gives one known layout, whichever it came in.
fn pixels(image: &CGImage) -> Option<Reply> {
    let (width, height) = (CGImage::width(Some(image)), CGImage::height(Some(image)));
    let mut bytes = vec![0u8; width * height * 4];
    let space = CGColorSpace::new_device_rgb()?;
    let bgrx = CGImageAlphaInfo::NoneSkipFirst.0 | CGImageByteOrderInfo::Order32Little.0;
    // SAFETY: `bytes` has `height` rows of that length, and outlives the context.
    let context = unsafe {
        CGBitmapContextCreate(
            bytes.as_mut_ptr().cast(),
            width,
            height,
            8,
            width * 4,
            Some(&space),
            bgrx,
        )
    }?;
    let whole = CGRect::new(CGPoint::ZERO, CGSize::new(width as f64, height as f64));
    CGContext::draw_image(Some(&context), whole, Some(image));
    drop(context);
    Some(Reply::Image { width: width.try_into().ok()?, height: height.try_into().ok()?, bytes })
}

fn awaited<T>(receiver: &Receiver<Result<T, CallError>>) -> Result<T, CallError> {
    receiver.recv_timeout(ANSWER_TIME).map_err(|_| {
        ErrorCode::Timeout
            .because("ScreenCaptureKit did not answer; the person may have a dialog to answer")
    })?
}

fn failed(error: Option<&NSError>) -> CallError {
    let cause = error.map_or("no image".into(), |error| error.localizedDescription().to_string());
    ErrorCode::Internal.because(format!("the screenshot failed ({cause}); try again"))
}

fn gone(what: &str) -> CallError {
    ErrorCode::StaleState.because(format!("the {what} has gone; observe again"))
}
