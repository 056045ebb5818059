import { useEffect, useRef, useState } from "preact/hooks";
import type { Element } from "simmux";
import { formatPercent } from "../device/trail.js";
import { IconButton, Problem, Progress } from "../ui/controls.js";
import { formatCount } from "../ui/format.js";
import { Icon } from "../ui/icons.js";
import { copyToClipboard } from "../ui/transfer.js";
import type { Inspection } from "./inspection.js";

const getElementName = (element: Element) => element.label || element.value || element.identifier || element.uid;
const getArea = ({ rect }: Element) => (rect ? rect.width * rect.height : 0);

export function InspectorOverlay({ inspection }: { inspection: Inspection }) {
  const snapshot = inspection.snapshot.value;
  if (!snapshot) return null;
  // Small elements go on top, so that each can be picked.
  const elements = snapshot.elements.toSorted((a, b) => getArea(b) - getArea(a));
  return (
    <div class="overlay" data-picking={inspection.picking.value} aria-hidden="true">
      {elements.map(
        (element) =>
          element.rect && (
            <button
              key={element.uid}
              type="button"
              tabIndex={-1}
              title={element.selector}
              data-warning={element.warnings.length > 0}
              data-hovered={element.uid === inspection.hovered.value}
              data-picked={element.uid === inspection.picked.value}
              style={{
                left: formatPercent(element.rect.x / snapshot.width),
                top: formatPercent(element.rect.y / snapshot.height),
                width: formatPercent(element.rect.width / snapshot.width),
                height: formatPercent(element.rect.height / snapshot.height),
              }}
              onMouseDown={(event) => event.preventDefault()}
              onPointerEnter={() => inspection.hover(element)}
              onPointerLeave={() => inspection.hover()}
              onClick={() => inspection.pick(element)}
            />
          ),
      )}
    </div>
  );
}

export function Inspector({ inspection }: { inspection: Inspection }) {
  const [filter, setFilter] = useState("");
  const { snapshot, error, elements, picking } = inspection;
  const query = filter.trim().toLowerCase();
  const shown = elements.value.filter(({ kind, label, value, identifier, warnings }) =>
    [kind, label, value, identifier, ...warnings.map(({ message }) => message)].join(" ").toLowerCase().includes(query),
  );
  const warnings = elements.value.flatMap((element) => element.warnings).length;
  const togglePicking = () => {
    picking.value = !picking.value;
  };
  return (
    <>
      <div class="line bar">
        <input
          type="search"
          placeholder="Filter elements"
          aria-label="Filter elements"
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
        <IconButton icon="inspect" label="Pick on the screen" pressed={picking.value} run={togglePicking} />
        <IconButton icon="refresh" label="Read again" run={() => inspection.refresh()} />
      </div>
      <div class="scroller">
        {error.value ? <Problem error={error.value} /> : !snapshot.value && <Progress step={{ message: "Reading…" }} />}
        <ul class="elements">
          {shown.map((element) => (
            <Row key={element.uid} element={element} inspection={inspection} />
          ))}
        </ul>
      </div>
      {snapshot.value && (
        <footer>
          {formatCount(elements.value.length, "element")} · {formatCount(warnings, "warning")}
          {snapshot.value.cutShort && " · the device left part of the tree out"}
        </footer>
      )}
    </>
  );
}

function Row({ element, inspection }: { element: Element; inspection: Inspection }) {
  const row = useRef<HTMLLIElement>(null);
  const picked = element.uid === inspection.picked.value;
  useEffect(() => {
    if (picked) row.current?.scrollIntoView({ block: "nearest" });
  }, [picked]);
  return (
    <li ref={row} data-picked={picked} data-hovered={element.uid === inspection.hovered.value}>
      <button
        type="button"
        aria-expanded={picked}
        onClick={() => inspection.pick(element)}
        onPointerEnter={() => inspection.hover(element)}
        onPointerLeave={() => inspection.hover()}
      >
        <small>{element.kind}</small>
        <span>{getElementName(element)}</span>
        {element.warnings.length > 0 && <Icon name="alert" />}
        <code class="muted">{element.uid}</code>
      </button>
      {picked && <Details element={element} />}
    </li>
  );
}

function Details({ element }: { element: Element }) {
  const { rect, selector, index, value, states, warnings } = element;
  const [x, y, width, height] = [rect?.x, rect?.y, rect?.width, rect?.height].map((length) => Math.round(length ?? 0));
  const facts = {
    Index: index === undefined ? "" : `${index}, as the selector matches several`,
    Value: value,
    State: states.join(", "),
    Frame: `${width} × ${height} at ${x}, ${y}`,
  };
  return (
    <div class="details">
      <div class="line selector">
        <code>{selector}</code>
        <IconButton icon="copy" label="Copy selector" run={() => copyToClipboard(selector, selector)} />
      </div>
      <dl>
        {Object.entries(facts).map(
          ([name, fact]) =>
            fact && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{fact}</dd>
              </div>
            ),
        )}
      </dl>
      {warnings.map(({ message }) => (
        <p key={message} class="warning">
          <Icon name="alert" />
          {message}
        </p>
      ))}
    </div>
  );
}
