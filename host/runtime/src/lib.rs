//! A live session: decide, commit, apply, run the effects.
