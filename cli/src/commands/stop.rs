use crate::failure::{Failure, Outcome};

pub fn run() -> Outcome {
    Err(Failure::failed("not built yet"))
}
