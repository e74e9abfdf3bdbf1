//! Tasks that take something from one app to another.

mod as_directed;
mod into_kate;
mod into_office;

use crate::task::Task;

pub const TASKS: &[Task] = &[
    into_kate::FROM_PDF,
    into_kate::FROM_CALC,
    into_office::WRITER_TO_CALC,
    into_office::CALC_TO_WRITER,
    into_office::CHROMIUM_TO_CALC,
    into_office::THUNAR_TO_WRITER,
    into_office::WRITER_TO_IMPRESS,
    as_directed::KATE_TO_CHROMIUM,
    as_directed::KATE_TO_GIMP,
    as_directed::PDF_TO_THUNAR,
];
