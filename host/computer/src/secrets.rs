//! What has to stay masked for as long as a session lasts, since text outlives a grant in its app.

use agent_core::computer::{Exposed, Memory, SecretFields, Withheld};
use agent_core::{Detail, Record};
use std::mem;
use std::sync::{Arc, Mutex, PoisonError};

/// The connection that is open holds them, and puts them back when it closes.
#[derive(Clone, Default)]
pub struct SessionSecrets(Arc<Mutex<(Withheld, Exposed, SecretFields)>>);

impl SessionSecrets {
    /// Those that the person gave to the flows of a session.
    pub fn given_in(records: &[Record]) -> Self {
        let mut withheld = Withheld::default();
        for detail in records.iter().filter_map(Record::detail) {
            if let Detail::Request(request) = detail {
                request.secrets.iter().for_each(|secret| withheld.learn(secret));
            }
        }
        Self(Arc::new(Mutex::new((withheld, Exposed::default(), SecretFields::default()))))
    }

    pub(crate) fn swap_with(&self, memory: &mut Memory) {
        let (withheld, exposed, fields) =
            &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        mem::swap(withheld, memory.withheld());
        mem::swap(exposed, memory.exposed());
        mem::swap(fields, &mut memory.secret_fields);
    }
}
