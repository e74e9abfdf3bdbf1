//! Conversions between a generated type, `wit::Name`, and the host's `own::Name` of the same shape.
//!
//! They cannot be one type. A generated one needs wasmtime, which `core` and `host/desktop` must
//! build without, and it is frozen with its version while the host's goes on changing.

/// Both directions, for structs. Fields after `each` are options or lists. One after `blank` is
/// only in the generated type, and is left empty. Those after `unsaid` are only in the host's.
macro_rules! records {
    ($($name:ident {
        $($field:ident),* $(; each $($each:ident),*)? $(; blank $blank:ident)?
        $(; unsaid $($unsaid:ident),*)?
    })*) => {$(
        impl From<wit::$name> for own::$name {
            fn from(value: wit::$name) -> Self {
                Self {
                    $($field: value.$field.into(),)*
                    $($($each: $crate::convert::Each::each(value.$each),)*)?
                    $($($unsaid: Default::default(),)*)?
                }
            }
        }

        impl From<own::$name> for wit::$name {
            fn from(value: own::$name) -> Self {
                Self {
                    $($field: value.$field.into(),)*
                    $($($each: $crate::convert::Each::each(value.$each),)*)?
                    $($blank: Default::default(),)?
                }
            }
        }
    )*};
}

/// Both directions, for enums with the same variants.
macro_rules! enums {
    ($($name:ident = $own:ty { $($variant:ident),* })*) => {$(
        impl From<wit::$name> for $own {
            fn from(value: wit::$name) -> Self {
                match value { $(wit::$name::$variant => Self::$variant),* }
            }
        }

        impl From<$own> for wit::$name {
            fn from(value: $own) -> Self {
                match value { $(<$own>::$variant => Self::$variant),* }
            }
        }
    )*};
}

/// Both directions, between flags and a struct of booleans.
macro_rules! flags {
    ($($name:ident { $($field:ident = $flag:ident),* $(; unsaid $unsaid:ident)? })*) => {$(
        impl From<wit::$name> for own::$name {
            fn from(value: wit::$name) -> Self {
                Self { $($field: value.contains(wit::$name::$flag),)* $($unsaid: false,)? }
            }
        }

        impl From<own::$name> for wit::$name {
            fn from(value: own::$name) -> Self {
                let mut flags = Self::empty();
                $(if value.$field { flags |= Self::$flag; })*
                flags
            }
        }
    )*};
}

/// Converts what an option or a list holds.
pub(crate) trait Each<T> {
    fn each(self) -> T;
}

impl<A: Into<B>, B> Each<Option<B>> for Option<A> {
    fn each(self) -> Option<B> {
        self.map(Into::into)
    }
}

impl<A: Into<B>, B> Each<Vec<B>> for Vec<A> {
    fn each(self) -> Vec<B> {
        self.into_iter().map(Into::into).collect()
    }
}
