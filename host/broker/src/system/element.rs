//! An AXUIElement behind safe calls.

use super::scene::rect;
use agent_core::backend::{Point, Rect};
use objc2_application_services::{AXError, AXUIElement, AXValue, AXValueType};
use objc2_core_foundation::{
    CFArray, CFBoolean, CFIndex, CFNumber, CFRange, CFRetained, CFString, CFType, CGRect,
    ConcreteType, Type,
};
use std::ptr::{self, NonNull};

/// No app may take longer than this over one message.
const ANSWER_SECONDS: f32 = 2.0;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Ax(pub CFRetained<AXUIElement>);

impl Ax {
    pub fn system() -> Self {
        // SAFETY: it takes no arguments.
        Self(unsafe { AXUIElement::new_system_wide() })
    }

    pub fn app(pid: u32) -> Self {
        // SAFETY: any number will do; messages to a process that is not there fail.
        Self(unsafe { AXUIElement::new_application(pid as libc::pid_t) })
    }

    pub fn bound_every_wait() {
        // SAFETY: on the system-wide element, this sets the default of the whole process.
        unsafe { Self::system().0.set_messaging_timeout(ANSWER_SECONDS) };
    }

    pub fn at(point: Point) -> Option<Self> {
        let (x, y) = (point.x as f32, point.y as f32);
        // SAFETY: the function stores an owned element.
        unsafe { copied(|out| Self::system().0.copy_element_at_position(x, y, out)) }.ok().map(Self)
    }

    pub fn pid(&self) -> Option<u32> {
        let mut pid = 0;
        // SAFETY: `pid` is a valid place for the answer.
        checked(unsafe { self.0.pid(NonNull::from(&mut pid)) }).ok()?;
        pid.try_into().ok()
    }

    pub fn attribute(&self, name: &str) -> Result<CFRetained<CFType>, AXError> {
        // SAFETY: the function stores an owned value.
        unsafe { copied(|out| self.0.copy_attribute_value(&CFString::from_str(name), out)) }
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get::<CFString>(name).map(|text| text.to_string())
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get::<CFBoolean>(name).map(|flag| flag.as_bool())
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.get::<CFNumber>(name)?.as_f64()
    }

    pub fn element(&self, name: &str) -> Option<Self> {
        self.get(name).map(Self)
    }

    pub fn elements(&self, name: &str) -> Option<Vec<Self>> {
        Some(items(self.get(name)?).into_iter().map(Self).collect())
    }

    pub fn bounds(&self) -> Option<Rect> {
        let (position, size) = (self.get::<AXValue>("AXPosition")?, self.get::<AXValue>("AXSize")?);
        let mut bounds = CGRect::ZERO;
        // SAFETY: each place has the type that is asked for, and a value of another type is refused.
        let read = unsafe {
            position.value(AXValueType::CGPoint, NonNull::from(&mut bounds.origin).cast())
                && size.value(AXValueType::CGSize, NonNull::from(&mut bounds.size).cast())
        };
        read.then(|| rect(bounds))
    }

    pub fn actions(&self) -> Vec<String> {
        // SAFETY: the function stores an owned array.
        let names = unsafe { copied(|out| self.0.copy_action_names(out)) };
        names.map(items::<CFString>).unwrap_or_default().iter().map(ToString::to_string).collect()
    }

    pub fn is_settable(&self, name: &str) -> bool {
        let mut settable = 0;
        // SAFETY: `settable` is a valid place for the answer.
        unsafe {
            self.0.is_attribute_settable(&CFString::from_str(name), NonNull::from(&mut settable))
        };
        settable != 0
    }

    pub fn perform(&self, action: &str) -> Result<(), AXError> {
        // SAFETY: an unknown action is an error, and no more.
        checked(unsafe { self.0.perform_action(&CFString::from_str(action)) })
    }

    pub fn set(&self, name: &str, value: &CFType) -> Result<(), AXError> {
        // SAFETY: the app checks the value's type, and answers a wrong one with an error.
        checked(unsafe { self.0.set_attribute_value(&CFString::from_str(name), value) })
    }

    pub fn select(&self, start: u32, length: u32) -> Result<(), AXError> {
        let range = CFRange { location: start as CFIndex, length: length as CFIndex };
        // SAFETY: the pointer is to a value of the type that is named.
        let range = unsafe { AXValue::new(AXValueType::CFRange, NonNull::from(&range).cast()) };
        let range = range.ok_or(AXError::IllegalArgument)?;
        self.set("AXSelectedTextRange", &range)
    }

    fn get<T: ConcreteType>(&self, name: &str) -> Option<CFRetained<T>> {
        self.attribute(name).ok()?.downcast().ok()
    }
}

pub fn checked(status: AXError) -> Result<(), AXError> {
    if status == AXError::Success { Ok(()) } else { Err(status) }
}

/// # Safety
/// On success `copy` must store null, or a reference that the caller owns.
pub unsafe fn copied<T: Type>(
    copy: impl FnOnce(NonNull<*const T>) -> AXError,
) -> Result<CFRetained<T>, AXError> {
    let mut value = ptr::null();
    checked(copy(NonNull::from(&mut value)))?;
    let value = NonNull::new(value.cast_mut()).ok_or(AXError::NoValue)?;
    // SAFETY: the caller vouches that it is owned.
    Ok(unsafe { CFRetained::from_raw(value) })
}

fn items<T: ConcreteType>(array: CFRetained<CFArray>) -> Vec<CFRetained<T>> {
    // SAFETY: every array of the accessibility API holds Core Foundation objects.
    let array: CFRetained<CFArray<CFType>> = unsafe { CFRetained::cast_unchecked(array) };
    array.iter().filter_map(|item| item.downcast().ok()).collect()
}
