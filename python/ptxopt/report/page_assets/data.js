// Reads what page_data.py packed.

function unpack(id) {
  const binary = atob(byId(id).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const isChanged = (kernel) => kernel.bundle !== null;

async function diffOf(kernel) {
  const [text, linesCut] = (await unpack(`bundle-${kernel.bundle}`))[kernel.number];
  return { lines: text.match(/[^\n]*\n|[^\n]+/g) ?? [], linesCut };
}
