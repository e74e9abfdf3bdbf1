//! Step 2,000 of one session against step 20.
//!
//! The model here is a bare socket, since the strict fake's checks would be most of a step's time.

use crate::measure::{Goal, Samples, compare, heading, megabytes, row};
use crate::product::UNATTENDED;
use agent_rigs::desktop::{Desktop, MAGENTA};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

/// Steps 10 to 30 are compared with as many around step 2,000.
const EARLY: std::ops::Range<usize> = 10..30;
const LATE: std::ops::Range<usize> = 1990..2010;

struct Step {
    /// From the model's reply to the last byte of the next request.
    time: Duration,
    bytes: usize,
    repeated: usize,
    megabytes: f64,
}

pub fn run() {
    let desktop = Desktop::x11(1280, 800);
    let probe = desktop.probe(&["--counts"]);
    let (x, y) = desktop.screenshot().centre_of(MAGENTA).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let model =
        format!("[model]\nprovider = 'openai-chat'\nname = 'm'\nbase_url = 'http://{address}/v1'");
    let agent = crate::agent().config(model).config(UNATTENDED).envs(desktop.env());
    let tui = agent.tui(&["Keep clicking."]);

    let mut stream = BufReader::new(listener.accept().unwrap().0);
    let mut earlier = parts(&receive(&mut stream, &listener));
    let mut arguments = json!({"action": "observe"});
    let mut steps = Vec::new();
    for number in 0..LATE.end {
        let began = Instant::now();
        reply(stream.get_mut(), number, &arguments);
        let body = receive(&mut stream, &listener);
        let (time, parts) = (began.elapsed(), parts(&body));
        let same = parts.iter().zip(&earlier).take_while(|(now, then)| now == then);
        let repeated = same.map(|(part, _)| part.len()).sum();
        steps.push(Step {
            time,
            bytes: body.len(),
            repeated,
            megabytes: megabytes(tui.pid(), "RssAnon"),
        });
        let frame = body.rsplit_once("frame_id=").unwrap().1.split(' ').next().unwrap();
        arguments = json!({"action": "click", "frame_id": frame, "x": x, "y": y});
        earlier = parts;
    }
    assert_eq!(probe.wait_for("clicked", LATE.end - 1).len(), LATE.end - 1);
    report(&steps);
}

fn report(steps: &[Step]) {
    let times = |range: std::ops::Range<usize>| {
        steps[range].iter().map(|step| step.time).collect::<Samples>()
    };
    heading("Late", "Early");
    compare(
        "A click with its screenshot, at steps 2,000 and 20",
        &times(LATE),
        &times(EARLY),
        Goal::AtMost(1.2),
    );
    // The history fills up and is trimmed in waves, so the peaks of the two halves are compared.
    let (first, second) = steps.split_at(steps.len() / 2);
    let peaks =
        |of: fn(&Step) -> f64| [second, first].map(|half| half.iter().map(of).fold(0.0, f64::max));
    let peak_row = |work, [late, early]: [f64; 2]| {
        row(
            work,
            format!("{late:.2} MB"),
            format!("{early:.2} MB"),
            late / early,
            Goal::AtMost(1.2),
        );
    };
    peak_row("Peak heap, in the second and first thousand steps", peaks(|step| step.megabytes));
    peak_row("Largest request, likewise", peaks(|step| step.bytes as f64 / 1e6));
    let total = |of: fn(&Step) -> usize| steps.iter().map(of).sum::<usize>() as f64;
    let share = 100.0 * total(|step| step.repeated) / total(|step| step.bytes);
    println!("\n{share:.0}% of the bytes sent repeat the start of the request before.");
}

/// The tools, then each message: the order in which a provider's cache matches them.
fn parts(body: &str) -> Vec<String> {
    let request: Value = serde_json::from_str(body).unwrap();
    let messages = request["messages"].as_array().unwrap();
    [&request["tools"]].into_iter().chain(messages).map(Value::to_string).collect()
}

/// The next request's body, on this connection or a new one.
fn receive(stream: &mut BufReader<TcpStream>, listener: &TcpListener) -> String {
    while !stream.fill_buf().is_ok_and(|bytes| !bytes.is_empty()) {
        *stream = BufReader::new(listener.accept().unwrap().0);
    }
    let head: Vec<String> =
        stream.lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap()];
    stream.read_exact(&mut body).unwrap();
    String::from_utf8(body).unwrap()
}

fn reply(stream: &mut TcpStream, number: usize, arguments: &Value) {
    let function = json!({"name": "computer", "arguments": arguments.to_string()});
    let call = json!({"index": 0, "id": format!("call_{number}"), "function": function});
    let chunk =
        json!({"choices": [{"delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"}]});
    let body = format!("data: {chunk}\n\ndata: [DONE]\n\n");
    let head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ncontent-length";
    stream.write_all(format!("{head}: {}\r\n\r\n{body}", body.len()).as_bytes()).unwrap();
}
