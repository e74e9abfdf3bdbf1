//! Makes the README's pictures from one session: the built binary, real apps, a scripted model.

#[cfg(target_os = "linux")]
mod cameras;
#[cfg(target_os = "linux")]
mod session;

#[cfg(target_os = "linux")]
fn main() {
    let images = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/images");
    std::fs::create_dir_all(&images).expect("the folder for the pictures");

    let agent = agent_rigs::agent::Agent::new(env!("CARGO_BIN_EXE_agent"));
    let drawn = session::record(&agent, cameras::COLUMNS, cameras::ROWS);
    cameras::terminal(&drawn, &images.join("tui.png"));

    let export = agent.root().join("timeline.html");
    agent.run(&["replay", "--html", export.to_str().expect("a plain path")]).ok();
    cameras::browser(&export, &images.join("timeline.png"));
}

#[cfg(not(target_os = "linux"))]
fn main() -> Result<(), &'static str> {
    Err("the pictures are made on Linux")
}
