// A local file for OBS, which never retries a page that failed to load: it waits for the server, then becomes the overlay.

/**
 * It knocks with an image, since the server refuses another origin's `fetch`.
 * @param {URL} overlay @param {URL} image Any on the same server.
 */
export function waitingPage(overlay, image) {
  // A URL holds no quote or angle bracket unescaped, so it cannot end the script.
  return `<!doctype html>
<meta charset="utf-8">
<title>Waiting for Grandstand</title>
<script>
const overlay = ${JSON.stringify(overlay)};
const image = ${JSON.stringify(image)};

function knock() {
  const probe = new Image();
  probe.onload = () => location.replace(overlay);
  probe.onerror = () => setTimeout(knock, 1000);
  probe.src = image + "?" + Date.now();
}
knock();
</script>
`;
}
