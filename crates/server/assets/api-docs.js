// @ts-check
// "Copy for AI" puts the whole reference on the clipboard, with this server's address.

const button = /** @type {HTMLButtonElement} */ (document.getElementById("copy"));
button.hidden = false;
button.addEventListener("click", async () => {
  try {
    const reference = await (await fetch("api-docs.md")).text();
    const server = new URL(".", location.href).href;
    await navigator.clipboard.writeText(`This Belfry is at ${server}\n\n${reference}`);
    button.textContent = "Copied";
  } catch {
    // Browsers offer no clipboard to a page served over plain http.
    location.href = "api-docs.md";
  }
});
