//! Accepting connections. `axum::serve` has no timeouts, so a slow client could hold one for ever.

use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio_util::task::TaskTracker;

use super::connection::Connection;
use super::router::router;
use crate::api::admission::{Peer, Places};
use crate::api::app::Shared;

/// How long the requests under way get to finish at shutdown.
const LAST_CALL: Duration = Duration::from_secs(3);

/// Serves until the app's shutdown, and then for as long as requests are under way, so that /readyz can say so.
pub async fn serve(listener: TcpListener, app: Shared) {
    let connections = TaskTracker::new();
    connections.close();
    let stopped = async {
        app.shutdown.cancelled().await;
        tokio::time::timeout(LAST_CALL, connections.wait()).await.ok();
    };
    tokio::select! {
        () = stopped => {}
        () = accept(&listener, &app, &connections) => {}
    }
}

async fn accept(listener: &TcpListener, app: &Shared, connections: &TaskTracker) {
    let router = router(app);
    let places = Places::new(app.settings.max_connections, Duration::MAX);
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
        // Its grace begins only once it is read from.
        let unread = peer.working();
        let Some(place) = places.take(&peer).await else { continue };
        let connection = Connection { peer, router: router.clone(), app: Arc::clone(app) };
        connections.spawn(async move {
            drop(unread);
            connection.serve(stream, place).await;
        });
    }
}
