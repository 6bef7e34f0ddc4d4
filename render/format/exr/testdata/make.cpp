// Writes this folder's files with the OpenEXR 3.1 library: features that oiiotool cannot
// write, each NAME.exr beside NAME.want.exr, which is what the library reads from it.
//
//	g++ make.cpp $(pkg-config --cflags --libs OpenEXR) -o /tmp/make && /tmp/make
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfTiledRgbaFile.h>
#include <cmath>
#include <map>
#include <string>
#include <vector>

using namespace Imf;
using std::string;

const int W = 22, H = 38;
const Imath::Box2i window({-4, -6}, {W - 5, H - 7});

float shade(int x, int y, int c) { return (1.2f + std::sin(0.2f * x + c) * std::cos(0.1f * y * (c + 1))) * (x > 9 && c == 1 ? 0.05f : 1); }

Header header(Compression method) { return Header(window, window, 1, {0, 0}, 1, INCREASING_Y, method); }

std::vector<Rgba> colours() {
  std::vector<Rgba> v;
  for (int i = 0; i < W * H; i++) v.emplace_back(shade(i % W, i / W, 0), shade(i % W, i / W, 1), shade(i % W, i / W, 2), 1);
  return v;
}

Rgba* origin(std::vector<Rgba>& v) { return v.data() - window.min.x - window.min.y * W; }

void wantRGB(string name) {
  std::vector<Rgba> v(W * H);
  RgbaInputFile in((name + ".exr").c_str());
  in.setFrameBuffer(origin(v), 1, W);
  in.readPixels(window.min.y, window.max.y);
  RgbaOutputFile out((name + ".want.exr").c_str(), header(ZIP_COMPRESSION), WRITE_RGB);
  out.setFrameBuffer(origin(v), 1, W);
  out.writePixels(H);
}

void luminanceChroma(string name, Header h) {
  auto v = colours();
  {
    RgbaOutputFile out((name + ".exr").c_str(), h, WRITE_YC);
    out.setFrameBuffer(origin(v), 1, W);
    out.writePixels(H);
  }
  wantRGB(name);
}

void levels(string name, LevelMode mode, LevelRoundingMode rounding) {
  auto v = colours();
  {
    TiledRgbaOutputFile out((name + ".exr").c_str(), header(PIZ_COMPRESSION), WRITE_RGB, 16, 13, mode, rounding);
    out.setFrameBuffer(origin(v), 1, W);
    for (int y = 0; y < out.numYLevels(); y++)
      for (int x = 0; x < out.numXLevels(); x++)
        if (out.isValidLevel(x, y)) out.writeTiles(0, out.numXTiles(x) - 1, 0, out.numYTiles(y) - 1, x, y);
  }
  wantRGB(name);
}

// Halves with their sampling and pLinear. The wanted file has each sample repeated over its pixels.
void channels(string name, Compression method, std::map<string, Channel> list) {
  std::map<string, std::vector<half>> planes;
  Header h = header(method), full = header(ZIP_COMPRESSION);
  FrameBuffer frame, fullFrame;
  for (auto& [n, c] : list) {
    auto& v = planes[n];
    for (int i = 0; i < W * H; i++) v.push_back(shade(i % W, i / W, planes.size()));
    char* base = (char*)(v.data() - window.min.x - window.min.y * W);
    h.channels().insert(n, c);
    full.channels().insert(n, Channel(HALF));
    frame.insert(n, Slice(HALF, base, 2 * c.xSampling, 2 * W * c.ySampling, c.xSampling, c.ySampling));
    fullFrame.insert(n, Slice(HALF, base, 2, 2 * W));
  }
  {
    OutputFile out((name + ".exr").c_str(), h);
    out.setFrameBuffer(frame);
    out.writePixels(H);
  }
  InputFile in((name + ".exr").c_str());
  in.setFrameBuffer(frame);
  in.readPixels(window.min.y, window.max.y);
  for (auto& [n, c] : list)
    for (int i = 0; i < W * H; i++) planes[n][i] = planes[n][i / W / c.ySampling * c.ySampling * W + i % W / c.xSampling * c.xSampling];
  OutputFile out((name + ".want.exr").c_str(), full);
  out.setFrameBuffer(fullFrame);
  out.writePixels(H);
}

int main() {
  luminanceChroma("chroma", header(PIZ_COMPRESSION));
  Header wide = header(ZIP_COMPRESSION);
  addChromaticities(wide, Chromaticities({0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}, {0.3127, 0.3290}));
  luminanceChroma("chroma-rec2020", wide);
  levels("mipmap-up", MIPMAP_LEVELS, ROUND_UP);
  levels("ripmap-down", RIPMAP_LEVELS, ROUND_DOWN);

  Channel plain(HALF), perceptual(HALF, 1, 1, true);
  std::map<string, Compression> methods = {{"rle", RLE_COMPRESSION}, {"piz", PIZ_COMPRESSION}, {"pxr24", PXR24_COMPRESSION}, {"b44a", B44A_COMPRESSION}, {"dwaa", DWAA_COMPRESSION}};
  for (auto& [n, method] : methods) channels("sampled-" + n, method, {{"R", Channel(HALF, 2, 2)}, {"Y", perceptual}, {"Z", Channel(HALF, 1, 2)}});
  channels("layers-dwab", DWAB_COMPRESSION, {{"R", plain}, {"G", plain}, {"B", plain}, {"AO.R", plain}, {"AO.G", plain}, {"AO.B", plain}, {"uv.R", plain}, {"uv.A", plain}});
}
