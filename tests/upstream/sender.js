// Chromium as a WebRTC sender: it draws numbered frames on demand, and stores each encoded frame.
const canvas = Object.assign(document.createElement("canvas"), { width: 360, height: 780 });
const context = canvas.getContext("2d");
let connection, track, timer;
let count = 0;
window.encoded = [];

function drawFrame(color) {
  context.fillStyle = color;
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.fillStyle = "white";
  for (let row = 0; row < 20; row++) context.fillText(`${count++ * 7919} simmux`, (count * 13) % 200, 300 + row * 22);
  track.requestFrame();
}

window.setAnimation = (color) => {
  clearInterval(timer);
  if (color) timer = setInterval(drawFrame, 33, color);
};

window.resizeCanvas = (width, height) => Object.assign(canvas, { width, height }) && null;

window.createAnswer = async (sdp, codec) => {
  connection?.close();
  window.encoded = [];
  connection = new RTCPeerConnection({ iceServers: [], encodedInsertableStreams: true });
  // Chromium sends the first offered codec, so disable H.264 to get VP8, as on a Mac without an H.264 encoder.
  if (codec === "VP8") sdp = sdp.replaceAll("H264/", "X264/");
  await connection.setRemoteDescription({ type: "offer", sdp });
  [track] = canvas.captureStream(0).getVideoTracks();
  track.contentHint = "detail";
  const sender = connection.addTrack(track);
  const { readable, writable } = sender.createEncodedStreams();
  const storeFrame = (frame, output) => {
    window.encoded.push(Array.from(new Uint8Array(frame.data), (byte) => byte.toString(16).padStart(2, "0")).join(""));
    output.enqueue(frame);
  };
  readable.pipeThrough(new TransformStream({ transform: storeFrame })).pipeTo(writable).catch(() => {});
  await connection.setLocalDescription();
  while (!connection.localDescription.sdp.includes(" 127.0.0.1 ")) await new Promise((done) => setTimeout(done, 10));
  return connection.localDescription.sdp;
};

window.getStatistics = async () => {
  const report = await connection.getStats();
  const byType = Object.fromEntries([...report.values()].map((each) => [each.type, each]));
  return { ...byType, "candidate-pair": report.get(byType.transport.selectedCandidatePairId) };
};

window.closeConnection = () => connection.close();
