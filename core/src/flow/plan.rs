//! A flow together with the values that it is to run with, all checked before anything runs.

use super::{Flow, FlowError, Repair, Run, Stop, table};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::path::PathBuf;

/// What `/flow run` and `agent computer flow` are given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FlowRequest {
    pub file: PathBuf,
    pub values: Vec<(String, String)>,
    /// A CSV file, with one run for each row.
    pub each: Option<PathBuf>,
    /// The first row to run, from 1.
    pub from: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub file: PathBuf,
    pub flow: Flow,
    /// One, if there is no table.
    rows: Vec<Map<String, Value>>,
    has_a_table: bool,
    first: usize,
}

impl Plan {
    pub fn new(flow: Flow, request: &FlowRequest, table: Option<&[u8]>) -> Result<Self, FlowError> {
        let mut given = Map::new();
        for (name, value) in &request.values {
            let declared =
                flow.parameters.keys().find(|it| it.to_lowercase() == name.to_lowercase());
            let declared = declared.ok_or_else(|| FlowError::UnknownParameter(name.clone()))?;
            if given.insert(declared.clone(), value.as_str().into()).is_some() {
                return Err(FlowError::GivenTwice(name.clone()));
            }
        }
        let open = flow.parameters.keys().filter(|name| !given.contains_key(*name));
        let open = Vec::from_iter(open.map(String::as_str));
        let cells = match (table, open.first()) {
            (Some(_), None) => return Err(FlowError::NothingForColumns),
            (Some(file), _) => table::rows(file, &open).map_err(FlowError::Table)?,
            (None, Some(name)) => {
                let about = flow.parameters[*name].as_str().unwrap_or_default().into();
                return Err(FlowError::NoValue { name: name.to_string(), about });
            }
            (None, None) => vec![Vec::new()],
        };
        let values = |cells: Vec<String>| {
            let own = open.iter().zip(cells).map(|(name, cell)| (name.to_string(), cell.into()));
            Map::from_iter(own.chain(given.clone()))
        };
        let rows = Vec::from_iter(cells.into_iter().map(values));
        let first = match request.from {
            None => 0,
            Some(row) if table.is_some() && (1..=rows.len() as u64).contains(&row) => {
                row as usize - 1
            }
            Some(_) => return Err(FlowError::NoSuchRow(table.map(|_| rows.len()))),
        };
        let plan =
            Self { file: request.file.clone(), flow, rows, has_a_table: table.is_some(), first };
        plan.check_rows(&plan.flow).map(|()| plan)
    }

    fn check_rows(&self, flow: &Flow) -> Result<(), FlowError> {
        for (row, values) in (1..).zip(&self.rows).skip(self.first) {
            let in_row =
                |fault| if self.has_a_table { FlowError::Row(row, Box::new(fault)) } else { fault };
            flow.steps_with(values).map_err(in_row)?;
        }
        Ok(())
    }

    /// Leaves out the rows before this one.
    pub fn begin_at(&mut self, row: u64) {
        self.first = row as usize - 1;
    }

    /// `done` is what a model did after that row had stopped.
    pub fn repair(&self, row: u64, stop: Stop, done: &Flow) -> Result<Repair, FlowError> {
        let repair = self.flow.repaired(stop, done, &self.rows[row as usize - 1])?;
        self.check_rows(&repair.flow).map(|()| repair)
    }

    /// The numbers of the rows to run, from 1.
    pub fn rows(&self) -> std::ops::RangeInclusive<u64> {
        self.first as u64 + 1..=self.rows.len() as u64
    }

    pub fn has_a_table(&self) -> bool {
        self.has_a_table
    }

    /// In JSON.
    pub fn values_of(&self, row: u64) -> String {
        Value::from(self.rows[row as usize - 1].clone()).to_string()
    }

    /// `secrets` has the person's answer for each label that is not a configured secret's name.
    pub fn start(&self, row: u64, secrets: Vec<(String, String)>) -> Run {
        let steps = self.flow.steps_with(&self.rows[row as usize - 1]);
        let mut steps = steps.expect("every row has been checked");
        // Or each row would leave a tab open.
        if row > *self.rows().start() {
            steps.iter_mut().take(1).for_each(|step| step.stay_in_the_tab());
        }
        Run::new(steps, secrets.into_iter().collect(), self.flow.version > 1)
    }
}
