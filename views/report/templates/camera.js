// Pan and zoom on the state graph, by pointer, wheel or button.

const whole = { x: -80, y: -14, width: graph.width + 100, height: graph.height + 28 };
const camera = { x: whole.x + whole.width / 2, y: whole.y + whole.height / 2, zoom: 1 };
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** The width and height in view. At zoom 1 the whole fits, with room to spare one way. */
function extent(zoom = camera.zoom) {
  const shape = map.clientWidth / map.clientHeight || 1;
  const width = Math.max(whole.width, whole.height * shape) / zoom;
  return [width, width / shape];
}

function aim(x, y, zoom) {
  const [width, height] = extent(zoom);
  const inside = (at, start, size, seen) => {
    const slack = Math.max(size - seen, 0) / 2;
    return clamp(at, start + size / 2 - slack, start + size / 2 + slack);
  };
  camera.x = inside(x, whole.x, whole.width, width);
  camera.y = inside(y, whole.y, whole.height, height);
  camera.zoom = zoom;
  map.setAttribute("viewBox", `${camera.x - width / 2} ${camera.y - height / 2} ${width} ${height}`);
  map.style.setProperty("--closeness", Math.min(Math.sqrt(zoom), 2));
  map.classList.toggle("zoomed", zoom > 1);
}

function zoomBy(factor, about = camera) {
  const zoom = clamp(camera.zoom * factor, 1, 60);
  const shrink = camera.zoom / zoom;
  aim(about.x + (camera.x - about.x) * shrink, about.y + (camera.y - about.y) * shrink, zoom);
}

const onMap = (x, y) => new DOMPoint(x, y).matrixTransform(map.getScreenCTM().inverse());
const pointers = new Map();
let dragged = 0;

map.onpointerdown = (event) => {
  pointers.set(event.pointerId, event);
  dragged = 0;
};
onpointerup = onpointercancel = (event) => pointers.delete(event.pointerId);
onpointermove = (event) => {
  const before = pointers.get(event.pointerId);
  if (!before) return;
  pointers.set(event.pointerId, event);
  const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  const other = [...pointers.values()].find((pointer) => pointer !== event);
  const [from, to] = [before, event].map((pointer) => onMap(pointer.clientX, pointer.clientY));
  dragged += apart(before, event);
  if (other) zoomBy(apart(event, other) / (apart(before, other) || 1), onMap(other.clientX, other.clientY));
  else aim(camera.x + from.x - to.x, camera.y + from.y - to.y, camera.zoom);
};
map.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return; // a plain wheel scrolls the page
  event.preventDefault();
  zoomBy(Math.exp(-clamp(event.deltaY, -30, 30) / 80), onMap(event.clientX, event.clientY));
}, { passive: false });

/** Pan, if a node is out of view. */
function bringIntoView(node) {
  const [x, y] = [tables.x[node], tables.y[node]];
  const [width, height] = extent();
  const inView = Math.abs(x - camera.x) < (width - tables.size[node]) / 2
    && Math.abs(y - camera.y) < height / 2 - halfHeight(node);
  if (node >= 0 && !inView) aim(x, y, camera.zoom);
}

/** Zoom with a node in the middle, or else about the middle of the view. */
function zoomAt(node, factor) {
  aim(tables.x[node] ?? camera.x, tables.y[node] ?? camera.y, clamp(camera.zoom * factor, 1, 60));
}

map.style.aspectRatio = whole.width / whole.height;
// The graph of a long game is far higher than wide, so it opens on its top.
zoomAt(0, whole.height > whole.width ? extent(1)[0] / whole.width : 1);
