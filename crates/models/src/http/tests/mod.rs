//! The HTTP back ends against a scripted server on the loopback address.

mod addresses;
mod anthropic;
mod batches;
mod destinations;
mod faults;
mod keys;
mod ollama;
mod openai;
mod providers;
mod rig;
mod schemas;
mod server;
mod wording;
