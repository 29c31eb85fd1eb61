// A local file for OBS, which never retries a page that failed to load: it waits for the server, then becomes the overlay.

/** @param {URL} overlay @param {URL} health @returns {string} */
export function waitingPage(overlay, health) {
  // A URL holds no quote or angle bracket unescaped, so it cannot end the script.
  return `<!doctype html>
<meta charset="utf-8">
<title>Waiting for Grandstand</title>
<script>
const overlay = ${JSON.stringify(overlay)};
const health = ${JSON.stringify(health)};

async function knock() {
  const answer = await fetch(health, { cache: "no-store", signal: AbortSignal.timeout(5000) }).catch(() => null);
  if (answer && answer.ok) location.replace(overlay);
  else setTimeout(knock, 1000);
}
knock();
</script>
`;
}
