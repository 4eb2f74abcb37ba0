type Pointing = PointerEvent & { currentTarget: Element };

/** Handlers for an element. They give the pointer's place in shares of its box, from a press until the release. */
export function onDrag(move: (across: number, down: number) => void) {
  const handle = (event: Pointing): void => {
    if (event.buttons !== 1) return;
    if (event.type === "pointerdown") event.currentTarget.setPointerCapture(event.pointerId);
    if (event.currentTarget.hasPointerCapture(event.pointerId)) move(...placeIn(event));
  };
  return { onPointerDown: handle, onPointerMove: handle };
}

export function placeIn({ currentTarget, clientX, clientY }: Pointing): [across: number, down: number] {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height];
}
