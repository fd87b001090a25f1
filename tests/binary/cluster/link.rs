//! A stretch of network that a test can cut.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

pub struct Link {
    pub address: SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// A connection goes to any of these, as through a load balancer.
    ends: Vec<SocketAddr>,
    cut: CancellationToken,
}

impl Link {
    pub async fn to(ends: Vec<SocketAddr>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let state = Arc::new(Mutex::new(State { ends, ..State::default() }));
        let link = Self { address: listener.local_addr().unwrap(), state: state.clone() };
        tokio::spawn(async move {
            while let Ok((near, _)) = listener.accept().await {
                let state = state.lock().unwrap();
                let end = *fastrand::choice(&state.ends).unwrap();
                tokio::spawn(carry(near, end, state.cut.clone()));
            }
        });
        link
    }

    /// Nothing more passes on the connections made until it is mended, and neither end is told.
    pub fn cut(&self) {
        self.state.lock().unwrap().cut.cancel();
    }

    pub fn mend(&self) {
        self.state.lock().unwrap().cut = CancellationToken::new();
    }

    pub fn lead_to(&self, ends: Vec<SocketAddr>) {
        self.state.lock().unwrap().ends = ends;
    }
}

async fn carry(mut near: TcpStream, end: SocketAddr, cut: CancellationToken) {
    let Ok(mut far) = TcpStream::connect(end).await else { return };
    near.set_nodelay(true).and(far.set_nodelay(true)).unwrap();
    if cut.run_until_cancelled(copy_bidirectional(&mut near, &mut far)).await.is_none() {
        std::future::pending().await
    }
}
