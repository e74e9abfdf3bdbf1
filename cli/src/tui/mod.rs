use crate::failure::{Failure, Outcome};

pub fn run(_: agent_runtime::Options, _: Option<String>) -> Outcome {
    Err(Failure::failed("not built yet"))
}
