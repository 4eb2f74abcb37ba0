type Pointing = PointerEvent & { currentTarget: Element };

/**
 * Drag handlers for an element. From press to release, `move` gets the pointer's position as shares of the element's
 * box.
 */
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
