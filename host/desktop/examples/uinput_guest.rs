//! The first process of a throwaway virtual machine: sends input through the real `/dev/uinput`
//! and reads it back from the kernel. `make uinput-check` boots it.

#[cfg(not(target_os = "linux"))]
fn main() {}

#[cfg(target_os = "linux")]
fn main() {
    use agent_core::backend::{Button, Point, Rect};
    use agent_desktop::display::{Event, Stroke};
    use agent_desktop::remote::uinput::Devices;
    use std::fs::{self, File};
    use std::io::Read;

    assert_eq!(std::process::id(), 1, "run this only through `make uinput-check`");
    for (kind, place) in [(c"devtmpfs", c"/dev"), (c"sysfs", c"/sys")] {
        // SAFETY: every pointer is to a string that lives for ever, or null where that is allowed.
        let mounted = unsafe {
            libc::mount(kind.as_ptr(), place.as_ptr(), kind.as_ptr(), 0, std::ptr::null())
        };
        assert_eq!(mounted, 0);
    }
    assert!(Devices::create().is_err(), "there is no device before its module is loaded");
    for module in ["/evdev.ko", "/uinput.ko"] {
        rustix::system::init_module(&fs::read(module).unwrap(), c"").unwrap();
    }

    let mut devices = Devices::create().unwrap();
    let [mut keyboard, mut pointer] = ["agent keyboard\n", "agent pointer\n"].map(|wanted| {
        let name = |n: &u8| fs::read_to_string(format!("/sys/class/input/event{n}/device/name"));
        let number = (0..32).find(|n| name(n).is_ok_and(|name| name == wanted)).unwrap();
        File::open(format!("/dev/input/event{number}")).unwrap()
    });
    let mut check = |event: Event, reader: &mut File, expected: &[(u16, u16, i32)]| {
        devices.send(&event, Rect { x: -1024, y: 0, width: 2048, height: 1024 }).unwrap();
        let mut bytes = [0; 1024];
        let length = reader.read(&mut bytes).unwrap();
        let all = bytes[..length].chunks(size_of::<libc::input_event>()).map(|event| {
            let [k0, k1, c0, c1, value @ ..] = *event.last_chunk::<8>().unwrap();
            (u16::from_ne_bytes([k0, k1]), u16::from_ne_bytes([c0, c1]), i32::from_ne_bytes(value))
        });
        assert_eq!(Vec::from_iter(all.filter(|(kind, ..)| *kind != 0)), expected, "{event:?}");
    };
    let point = Event::Move(Point { x: 0, y: 256 });
    check(point.clone(), &mut pointer, &[(3, 0, 32785), (3, 0, 32784), (3, 1, 16416)]);
    check(point, &mut pointer, &[(3, 0, 32785), (3, 0, 32784)]);
    check(Event::Button(Button::Right, Stroke::Down), &mut pointer, &[(1, 0x111, 1)]);
    check(Event::Button(Button::Right, Stroke::Up), &mut pointer, &[(1, 0x111, 0)]);
    check(Event::Wheel(Point { x: 0, y: 1 }), &mut pointer, &[(2, 8, -1)]);
    check(Event::Key(30, Stroke::Down), &mut keyboard, &[(1, 30, 1)]);
    check(Event::Key(30, Stroke::Up), &mut keyboard, &[(1, 30, 0)]);
    println!("uinput works");
    rustix::termios::tcdrain(std::io::stdout()).unwrap();
}
