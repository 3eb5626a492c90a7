//! The compile queue: runs the translator on a background thread or on the calling thread.
//!
//! The executing thread never blocks on the background thread, even when the queue is dropped. Once
//! its channels are closed, the background thread finishes its current region and exits.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use crate::backend::isa;
use crate::build::request::CompileRequest;
use crate::runtime::CompiledRegion;
use crate::runtime::code_memory::HostSupport;
use crate::translator::Translator;

/// A message from the translator.
pub enum CompileEvent {
    /// The back end is initialized. Sent once, before any regions.
    Ready(HostSupport),
    /// The host cannot run native code, for this reason.
    Unavailable(String),
    /// Regions that must be installed together, and the time spent compiling them.
    Regions { regions: Vec<CompiledRegion>, time: Duration },
    /// The request is complete.
    Done,
}

pub enum CompileQueue {
    Background { requests: Sender<CompileRequest>, events: Receiver<CompileEvent> },
    Inline { worker: Box<Worker>, events: VecDeque<CompileEvent> },
}

impl CompileQueue {
    /// Creates a queue. It compiles on the calling thread if `background` is false or if the host
    /// cannot start a thread.
    pub fn new(background: bool) -> CompileQueue {
        let spawned = background.then(CompileQueue::spawn).flatten();
        spawned.unwrap_or_else(|| CompileQueue::Inline {
            worker: Box::default(),
            events: VecDeque::new(),
        })
    }

    fn spawn() -> Option<CompileQueue> {
        let (requests, request_receiver) = mpsc::channel();
        let (event_sender, events) = mpsc::channel();
        let work = move || {
            let mut worker = Worker::default();
            for request in request_receiver {
                worker.compile(&request, &mut |event| event_sender.send(event).ok());
            }
        };
        thread::Builder::new().name("lc3-translator".to_owned()).spawn(work).ok()?;
        Some(CompileQueue::Background { requests, events })
    }

    pub fn submit(&mut self, request: CompileRequest) {
        match self {
            CompileQueue::Background { requests, .. } => {
                requests.send(request).expect("the translator has not panicked")
            }
            CompileQueue::Inline { worker, events } => {
                worker.compile(&request, &mut |event| {
                    events.push_back(event);
                    Some(())
                });
            }
        }
    }

    pub fn receive(&mut self) -> Option<CompileEvent> {
        match self {
            CompileQueue::Background { events, .. } => match events.try_recv() {
                Err(TryRecvError::Disconnected) => panic!("the translator has panicked"),
                received => received.ok(),
            },
            CompileQueue::Inline { events, .. } => events.pop_front(),
        }
    }
}

#[derive(Default)]
pub struct Worker {
    translator: Option<Translator>,
}

impl Worker {
    /// Compiles `request` and passes the results to `emit`. Returns `None` early if `emit` returns
    /// `None`.
    fn compile(
        &mut self,
        request: &CompileRequest,
        emit: &mut dyn FnMut(CompileEvent) -> Option<()>,
    ) -> Option<()> {
        let mut start_time = Instant::now();
        let translator = match &mut self.translator {
            Some(translator) => translator,
            None => match isa::native_isa() {
                Ok(isa) => {
                    let translator = self.translator.insert(Translator::new(isa.clone()));
                    let trampoline = translator.compile_trampoline();
                    emit(CompileEvent::Ready(HostSupport { isa, trampoline }))?;
                    translator
                }
                Err(reason) => return emit(CompileEvent::Unavailable(reason)),
            },
        };
        let mut emit_regions = |regions| {
            let time = std::mem::replace(&mut start_time, Instant::now()).elapsed();
            emit(CompileEvent::Regions { regions, time })
        };
        // A replacement region may cover only some entry points of the old region. It is therefore
        // batched with the later regions, so that the remaining entry points always have code.
        let mut batch = Vec::new();
        translator.translate(request, |region| {
            let replaces = || {
                request
                    .installed
                    .iter()
                    .flatten()
                    .any(|entry_point| region.entry_points.contains(entry_point))
            };
            if batch.is_empty() && !replaces() {
                return emit_regions(vec![region]);
            }
            batch.push(region);
            Some(())
        })?;
        emit_regions(batch)?;
        emit(CompileEvent::Done)
    }
}
