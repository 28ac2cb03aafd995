//! Accepting connections. `axum::serve` has no timeouts, so a slow client could hold one for ever.

use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio_util::task::TaskTracker;

use super::connection::Connection;
use super::router::router;
use crate::api::admission::{Admission, Peer};
use crate::api::app::SharedApp;

/// How long the requests under way get to finish at shutdown.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);

/// Serves until the app's shutdown, and then for as long as requests are under way, so that /readyz can say so.
pub async fn serve(listener: TcpListener, app: SharedApp) {
    let connections = TaskTracker::new();
    connections.close();
    let stopped = async {
        app.shutdown.cancelled().await;
        tokio::time::timeout(SHUTDOWN_GRACE, connections.wait()).await.ok();
    };
    tokio::select! {
        () = stopped => {}
        () = accept(&listener, &app, &connections) => {}
    }
}

async fn accept(listener: &TcpListener, app: &SharedApp, connections: &TaskTracker) {
    let router = router(app);
    let admission = Admission::new(app.settings.max_connections, Duration::MAX);
    loop {
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            Err(error) => {
                // Mostly a lack of file descriptors, which a pause may cure.
                tracing::warn!(%error, "a connection could not be accepted");
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let peer = Arc::new(Peer::default());
        // Count the connection as served until its task starts, so that it is not evicted before its first read.
        let unread = peer.working();
        let Some(reservation) = admission.reserve(&peer).await else { continue };
        let connection = Connection { peer, router: router.clone(), app: Arc::clone(app) };
        connections.spawn(async move {
            drop(unread);
            connection.serve(stream, reservation).await;
        });
    }
}
