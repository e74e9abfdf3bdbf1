//! What the driver's `doctor` and `permissions status` mean. Nothing unread counts as healthy.

use crate::desktop::text;
use agent_plugin_kit::Result;
use agent_plugin_kit::mcp::{self, Check, Report};
use agent_plugin_kit::types::{Diagnosis, ErrorCode, Health};
use serde_json::{Deserializer, Value};

/// How many `{` are tried as the start of the JSON, which keeps the search linear.
const MAX_STARTS: usize = 64;
const BY_HAND: &str = "run `cua-driver doctor` to see more, and update the driver if it is old";
const GRANT: &str = "run `cua-driver permissions grant` first, so that CuaDriver is listed, and \
                     then allow it in System Settings > Privacy & Security";

/// A healthy install has warnings too. These are the ones that cost a feature.
const VITAL_PROBES: [&str; 3] = ["display server", "AT-SPI", "interactive session"];

pub fn diagnose(os: &str) -> Diagnosis {
    let run = |check, read: fn(&Report) -> Diagnosis| match mcp::run_check(check) {
        Ok(report) => read(&report),
        Err(error) => Health::Unknown.because(error.message).with_fix(BY_HAND),
    };
    match run(Check::Doctor, doctor) {
        found if os != "macos" || found.health == Health::Unknown => found,
        found => Some(run(Check::Permissions, permissions))
            .filter(|permissions| permissions.health != Health::Healthy)
            .unwrap_or(found),
    }
}

/// Refuses only what is known to be missing.
pub fn require_permissions() -> Result<()> {
    match permissions(&mcp::run_check(Check::Permissions)?) {
        Diagnosis { health: Health::Degraded, cause, fix } => {
            Err(ErrorCode::PermissionDenied
                .because(format!("{cause}; {}", fix.unwrap_or_default())))
        }
        _ => Ok(()),
    }
}

fn doctor(report: &Report) -> Diagnosis {
    if report.timed_out {
        return Health::Unknown
            .because("`cua-driver doctor` timed out after 10 seconds")
            .with_fix(BY_HAND);
    }
    let is_report = |json: &Value| json["ok"].is_boolean() && json["probes"].is_array();
    let Some((before, json)) = find_json(&report.stdout, is_report) else {
        return Health::Unknown.because("`cua-driver doctor` gave no valid JSON").with_fix(BY_HAND);
    };
    let probes: Vec<&Value> = json["probes"].as_array().into_iter().flatten().collect();
    let is_problem = |probe: &&&Value| match text(&probe["status"]) {
        "ok" => false,
        "warn" => VITAL_PROBES.contains(&text(&probe["label"])),
        _ => true,
    };
    let problems = probes.iter().filter(is_problem);
    let mut problems: Vec<_> =
        problems.map(|it| format!("{}: {}", text(&it["label"]), text(&it["message"]))).collect();

    let mut lines = before.lines().chain(report.stderr.lines());
    if lines.any(is_fallback) || probes.iter().any(|probe| is_fallback(&probe.to_string())) {
        problems.insert(0, "it is usable, but fell back from UI Automation to Win32".into());
        return Health::Degraded
            .because(problems.join("; "))
            .with_fix("for elements, close any app that is not responding and restart the driver");
    }
    match (problems.is_empty(), json["ok"] == true) {
        (false, _) => Health::Degraded.because(problems.join("; ")).with_fix(BY_HAND),
        (true, false) => Health::Degraded.because("the driver reports a fault").with_fix(BY_HAND),
        (true, true) if probes.is_empty() => {
            Health::Unknown.because("`cua-driver doctor` checked nothing").with_fix(BY_HAND)
        }
        (true, true) => Health::Healthy.because("the driver's own checks passed"),
    }
}

fn is_fallback(line: &str) -> bool {
    let line = line.to_lowercase();
    let ways = ["falling back", "falls back", "fell back", "fallback"];
    line.contains("win32") && ways.iter().any(|way| line.contains(way))
}

fn permissions(report: &Report) -> Diagnosis {
    let names = [("accessibility", "Accessibility"), ("screen_recording", "Screen Recording")];
    let is_status = |json: &Value| names.iter().all(|(key, _)| json[key].is_boolean());
    let Some((_, json)) = find_json(&report.stdout, is_status).filter(|_| !report.timed_out) else {
        return Health::Unknown.because("the driver's permissions cannot be read").with_fix(GRANT);
    };
    let missing: Vec<_> =
        names.iter().filter(|(key, _)| json[key] == false).map(|it| it.1).collect();
    if !missing.is_empty() {
        let missing = missing.join(" and ");
        return Health::Degraded.because(format!("Cua Driver lacks {missing}")).with_fix(GRANT);
    }
    // Null means that capture was not tried.
    if json["screen_recording_capturable"] == false {
        return Health::Degraded
            .because("Screen Recording is granted, but the running driver cannot capture")
            .with_fix("restart the driver through its app: quit CuaDriver and open CuaDriver.app");
    }
    Health::Healthy.because("Accessibility and Screen Recording are granted")
}

/// The first object that is `wanted`, and the text before it.
fn find_json(output: &str, wanted: impl Fn(&Value) -> bool) -> Option<(&str, Value)> {
    output.match_indices('{').take(MAX_STARTS).find_map(|(start, _)| {
        let (before, rest) = output.split_at(start);
        let json = Deserializer::from_str(rest).into_iter().next()?.ok()?;
        wanted(&json).then_some((before, json))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use Health::{Degraded, Healthy, Unknown};
    use fastrand::Rng;
    use serde_json::json;

    const FALLBACK: &str = "UIA health probe exceeded 4000ms; falling back to Win32-only tools";

    fn report(stdout: impl ToString) -> Report {
        Report { stdout: stdout.to_string(), stderr: String::new(), timed_out: false }
    }

    fn probed(ok: bool, label: &str, status: &str, message: &str) -> String {
        let probe = json!({"label": label, "status": status, "message": message});
        format!("{:#}", json!({"ok": ok, "probes": [probe]}))
    }

    #[test]
    fn doctor_output_is_read_through_noise() {
        let fine = probed(true, "home dir", "warn", "does not exist yet");
        let warning = format!("\x1b[33m WARN\x1b[0m uia{{pid=1}}: {FALLBACK}\r\n");
        for (report, health) in [
            (report(&fine), Healthy),
            (report(format!("\u{feff}\x1b[2m{{\"log\":1}}\x1b[0m {{\r\n{fine}\nbye")), Healthy),
            (report(format!("{warning}{fine}")), Degraded),
            (Report { stderr: warning.clone(), ..report(&fine) }, Degraded),
            (report(probed(false, "UI Automation", "err", FALLBACK)), Degraded),
            (report(probed(true, "AT-SPI", "warn", "no bus")), Degraded),
            (report(probed(false, "binary", "ok", "")), Degraded),
            (report(&warning), Unknown),
            (report(r#"{"ok": true}"#), Unknown),
            (report(r#"{"ok": true, "probes": []}"#), Unknown),
            (Report { timed_out: true, ..report(&fine) }, Unknown),
        ] {
            let found = doctor(&report);
            assert_eq!(found.health, health, "{report:?}");
            assert_eq!(found.fix.is_none(), health == Healthy);
        }
    }

    #[test]
    fn capture_that_was_not_probed_is_ready_and_one_that_failed_is_not() {
        let status = |recording: bool, capturable: Value| {
            permissions(&report(json!({
                "accessibility": true,
                "screen_recording": recording,
                "screen_recording_capturable": capturable,
            })))
        };
        assert_eq!(status(true, Value::Null).health, Healthy);
        assert_eq!(status(true, true.into()).health, Healthy);
        assert!(status(true, false.into()).fix.unwrap().contains("restart the driver"));
        assert_eq!(status(false, Value::Null).cause, "Cua Driver lacks Screen Recording");
        assert_eq!(permissions(&report(json!({"status": "unknown"}))).health, Unknown);
    }

    #[test]
    fn deep_nesting_is_no_report() {
        assert_eq!(doctor(&report("{\"a\":".repeat(200_000))).health, Unknown);
    }

    /// `FUZZ_SEED` is the first seed, and `FUZZ_SECONDS` makes the run longer.
    #[test]
    fn fuzz_doctor_output() {
        let setting = |name| std::env::var(name).map_or(0, |number| number.parse::<u64>().unwrap());
        let (first, seconds) = (setting("FUZZ_SEED"), setting("FUZZ_SECONDS"));
        let (start, mut cases, mut accepted) = (std::time::Instant::now(), 0, 0);
        while cases < 1000 || start.elapsed().as_secs() < seconds {
            accepted += u64::from(check_mutated_report(first + cases) != Unknown);
            cases += 1;
        }
        println!("fuzzed: seed {first}, {cases} cases, {accepted} accepted");
        assert!(accepted > cases / 10);
    }

    /// Only a sound report is healthy, noise changes no verdict, and a cut report has none.
    fn check_mutated_report(seed: u64) -> Health {
        let random = &mut Rng::with_seed(seed);
        let probe = |label, status| json!({"label": label, "status": status, "message": "m"});
        let mut json = json!({
            "ok": true,
            "probes": [probe("binary", "ok"), probe("AT-SPI", "ok"), probe("home dir", "warn")],
            "accessibility": true,
            "screen_recording": true,
            "screen_recording_capturable": null,
        });
        (0..random.usize(..5)).for_each(|_| mutate(&mut json, random));
        let printed = if random.bool() { format!("{json:#}") } else { json.to_string() };
        let (before, after) = (noise(random), noise(random));
        let noisy = report(format!("{before}{printed}{after}"));
        let cut = &printed[..printed.floor_char_boundary(random.usize(..printed.len()))];
        let cut = report(format!("{before}{cut}"));

        let [health, granted] = [doctor, permissions].map(|read| {
            let found = read(&noisy);
            assert_eq!(found.health, read(&report(&printed)).health, "seed {seed}");
            assert_eq!(found.fix.is_none(), found.health == Healthy, "seed {seed}");
            assert_eq!(read(&cut).health, Unknown, "seed {seed}");
            found.health
        });
        let passed =
            |it: &Value| it["status"] == "ok" || it["status"] == "warn" && it["label"] != "AT-SPI";
        let probes = json["probes"].as_array().filter(|probes| !probes.is_empty());
        let is_sound = json["ok"] == true
            && probes.is_some_and(|all| {
                all.iter().all(|it| passed(it) && !it.to_string().contains(FALLBACK))
            });
        assert_eq!(health == Healthy, is_sound, "seed {seed}");
        let is_granted = json["accessibility"] == true
            && json["screen_recording"] == true
            && json["screen_recording_capturable"] != false;
        assert_eq!(granted == Healthy, is_granted, "seed {seed}");
        health
    }

    fn mutate(value: &mut Value, random: &mut Rng) {
        let children: Vec<&mut Value> = match value {
            Value::Array(items) => items.iter_mut().collect(),
            Value::Object(fields) => fields.values_mut().collect(),
            _ => Vec::new(),
        };
        match random.choice(children).filter(|_| random.u8(..10) > 0) {
            Some(child) => mutate(child, random),
            None => {
                let odd = json!([
                    null, true, false, 0, "true", "", "ok", "OK", "warn", "err", "AT-SPI", FALLBACK,
                    noise(random), [], [null], {}, {"status": "ok"},
                ]);
                *value = random.choice(odd.as_array().unwrap()).unwrap().clone();
            }
        }
    }

    fn noise(random: &mut Rng) -> String {
        let pieces = "{|}|[|\"|\\|\n|\r\n|\x1b[31m|\0|é|你|\"ok\":true| ".split('|');
        let pieces: Vec<_> = pieces.collect();
        (0..random.usize(..40)).map(|_| *random.choice(&pieces).unwrap()).collect()
    }
}
