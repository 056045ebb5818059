import type { MessageInitShape } from "@bufbuild/protobuf";
import { type InputEventSchema, TouchPhase } from "./gen/simmux/v1/screen_pb.js";

/** An `InputEvent` as a plain object. */
export type Input = MessageInitShape<typeof InputEventSchema>;

const TAP_MS = 50;

/** A tap, at fractions from 0 to 1 of the upright screen. */
export function tap(x: number, y: number): Input[] {
  return [
    { event: { case: "touch", value: { phase: TouchPhase.DOWN, x, y } } },
    { event: { case: "pauseMs", value: TAP_MS } },
    { event: { case: "touch", value: { phase: TouchPhase.UP, x, y } } },
  ];
}
