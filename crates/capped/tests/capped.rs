//! Each way in which a reading can end, in a child process and on a thread.

use kriterion_capped::{Allocator, Reader, Stopped, serve};
use std::hint::black_box;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator::new();
static READER: Reader<String, (Vec<u8>, u32)> = Reader::new("test", misbehave);
static UNLISTED: Reader<(), ()> = Reader::new("unlisted", |(), _| ());

fn misbehave(how: String, file: &[u8]) -> (Vec<u8>, u32) {
    match how.as_str() {
        "print" => print!("noise"),
        "churn" => (0..100).for_each(|_| drop(black_box(Vec::<u8>::with_capacity(8 << 20)))),
        "hoard" => drop(black_box((0..100).map(|_| Vec::<u8>::with_capacity(1 << 20)).collect::<Vec<_>>())),
        "try to reserve" => drop(black_box(Vec::<u8>::new()).try_reserve(1 << 30)),
        "hang" => std::thread::sleep(std::time::Duration::from_secs(600)),
        "panic" => std::panic::resume_unwind(Box::new(())),
        "die" => std::process::exit(0),
        _ => {}
    }
    (file.to_vec(), std::process::id())
}

fn main() {
    let read = |how: &str| READER.read(&how.into(), b"\x00file\xff");
    let answers_here = |how: &str| {
        let (file, process) = read(how).unwrap();
        assert_eq!(file, b"\x00file\xff");
        process == std::process::id()
    };
    // SAFETY: no other thread has started.
    unsafe {
        std::env::set_var("KRITERION_READ_MIB", "16");
        std::env::set_var("KRITERION_READ_SECONDS", "2");
    }
    let before_serving = (answers_here("nothing"), read("panic"));
    serve(&ALLOCATOR, &[&READER]);
    assert_eq!(before_serving, (true, Err(Stopped::Crashed)));

    assert!(!answers_here("nothing") && !answers_here("print") && !answers_here("churn"));
    assert_eq!(read("hoard"), Err(Stopped::Memory { mib: 16 }));
    assert_eq!(read("try to reserve"), Err(Stopped::Memory { mib: 16 }));
    assert_eq!(read("hang"), Err(Stopped::Time { seconds: 2 }));
    assert_eq!(read("panic"), Err(Stopped::Crashed));
    assert_eq!(read("die"), Err(Stopped::Crashed));
    assert!(matches!(UNLISTED.read(&(), &vec![0; 1 << 20]), Err(Stopped::NotStarted(_))));
}
