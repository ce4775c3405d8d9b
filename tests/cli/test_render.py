"""heddle render. Pixels are compared with values worked out from the conventions."""

import struct
import unittest
import zlib
from pathlib import Path

from workspace import CHECKOUT, HEDDLE, Workspace

Pixel = tuple[int, ...]
Frame = list[list[Pixel]]

RED, GREEN, BLUE, WHITE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255,) * 4
BLACK = (0, 0, 0, 255)

EFFECT = """\
float4 tint = {1, 0, 0, 1};
struct Corner { float4 position : SV_Position; float2 uv : TEXCOORD0; };
Corner place(float4 position : POSITION, float2 uv : TEXCOORD0, uniform float z) {
  Corner corner = {float4(position.xy, z, 1), uv};
  return corner;
}
float4 paint(Corner corner, uniform float4 color) : SV_Target { return color; }
float4 tinted(Corner corner) : SV_Target { return tint; }
float4 coordinates(Corner corner) : SV_Target {
  return float4(corner.uv, corner.position.y / 4, 1);
}
BlendState halves { BlendEnable[0] = TRUE; SrcBlend = SRC_ALPHA; DestBlend = INV_SRC_ALPHA; };
RasterizerState reversed { FrontCounterClockwise = TRUE; };
#define AT(z) SetVertexShader(CompileShader(vs_4_0, place(z)));
#define WITH(call) SetPixelShader(CompileShader(ps_4_0, call));
technique10 Tinted { pass { AT(0.5) WITH(tinted()) } }
technique10 Coordinates { pass { AT(0) WITH(coordinates()) } }
technique10 Layers {
  pass { AT(0.5) WITH(paint(float4(1, 0, 0, 1))) }
  pass { AT(0.7) WITH(paint(float4(0, 1, 0, 1))) }
  pass { AT(0.2) WITH(paint(float4(0, 0, 1, 0.2))) SetBlendState(halves, float4(0, 0, 0, 0), ~0) }
}
technique10 Behind { pass { AT(-0.1) WITH(tinted()) } }
technique10 Reversed { pass { AT(0) WITH(tinted()) SetRasterizerState(reversed); } }
"""
PLAIN_VERTEX = """\
#version 330
layout(location = 0) in vec4 position;
layout(location = 2) in vec2 coordinate;
out vec2 uv;
void main() { gl_Position = vec4(position.xy, -0.5, 1); uv = coordinate; }
"""
# Each shows a texture called `picture`.
TEXTURED = {
    "old.fx": "texture picture; sampler s = sampler_state { Texture = <picture>; };"
    "float4 ps(float2 uv : TEXCOORD0) : COLOR { return tex2D(s, uv); }"
    "technique T { pass { PixelShader = compile ps_2_0 ps(); } }",
    "new.fx": "Texture2D picture; SamplerState s { Filter = MIN_MAG_MIP_POINT; };"
    "float4 ps(float4 p : SV_Position, float2 uv : TEXCOORD0) : SV_Target {"
    "  return picture.Sample(s, uv); }"
    "technique10 T { pass { SetPixelShader(CompileShader(ps_4_0, ps())); } }",
    "plain.cg": "float4 main(float2 uv : TEXCOORD0, uniform sampler2D picture) : COLOR {"
    "  return tex2D(picture, uv); }",
    "plain.frag": "#version 330\nuniform sampler2D picture; in vec2 uv; out vec4 color;"
    "void main() { color = texture(picture, uv); }",
}
# Each draws the normal of what the camera sees.
SEEN = {
    "seen.hlsl": "float4x4 g_mWorldViewProj;"
    "float4 vs(float4 p : POSITION, inout float3 n : NORMAL) : SV_Position {"
    "  return mul(p, g_mWorldViewProj); }"
    "float4 ps(float3 n : NORMAL) : SV_Target { return float4(n.xy, -n.z, 1); }",
    "seen.cg": "float4 vs(float4 p : POSITION, float3 n : NORMAL, out float3 o : TEXCOORD0,"
    "  uniform float4x4 modelViewProj) : POSITION { o = n; return mul(modelViewProj, p); }"
    "float4 ps(float3 n : TEXCOORD0) : COLOR { return float4(n, 1); }",
}


def frames_of(path: Path) -> list[Frame]:
    data = path.read_bytes()
    assert data.startswith(b"\x89PNG\r\n\x1a\n")
    width, height = struct.unpack_from(">II", data, 16)
    frames, at = [], 8
    while at < len(data):
        (size,) = struct.unpack_from(">I", data, at)
        chunk = data[at + 4 : at + 8 + size]
        assert struct.unpack_from(">I", data, at + 8 + size) == (zlib.crc32(chunk),)
        at += size + 12
        if skipped := {b"IDAT": 4, b"fdAT": 8}.get(chunk[:4]):
            rows = zlib.decompress(chunk[skipped:])
            frame, row = [], [0] * 4 * width
            for start in range(0, height * (4 * width + 1), 4 * width + 1):
                assert rows[start] == 2, "the row is not a difference from the one above"
                row = [(above + rows[start + 1 + n]) % 256 for n, above in enumerate(row)]
                frame.append([tuple(row[n : n + 4]) for n in range(0, len(row), 4)])
            frames.append(frame)
    return frames


def picture_of(width: int, *pixels: Pixel) -> bytes:
    header = f"P6 {width} {len(pixels) // width} 255\n".encode()
    return header + b"".join(bytes(pixel[:3]) for pixel in pixels)


class Render(Workspace):
    def draw(self, *arguments: str | Path, size: str = "2x2", mesh: str = "quad") -> Frame:
        self.output(HEDDLE, "render", *arguments, "--size", size, "--mesh", mesh, "-o", "out.png")
        return frames_of(self.folder / "out.png")[0]

    def refusal(self, status: int, *arguments: str | Path) -> str:
        message = self.failure(status, "render", *arguments, "-o", "refused.png")
        self.assertFalse((self.folder / "refused.png").exists())
        return message

    def test_effects_follow_direct3d(self) -> None:
        effect = self.write("an effect.fx", b"\xef\xbb\xbf" + EFFECT.replace("\n", "\r\n").encode())
        self.assertEqual(self.draw(effect), [[RED] * 2] * 2)
        self.assertEqual(
            self.draw(effect, "--set", "tint=0.2,0.4,2,0.6")[0][0], (51, 102, 255, 153)
        )
        self.assertEqual(
            self.draw(effect, "--technique", "Coordinates"),
            [[(64, 64, 32, 255), (191, 64, 32, 255)], [(64, 191, 96, 255), (191, 191, 96, 255)]],
        )
        self.assertEqual(self.draw(effect, "--technique", "Layers")[1][1], (204, 0, 51, 51))
        for hidden in ("Behind", "Reversed"):
            shown = self.draw(effect, "--technique", hidden, "--clear", "0,0.2,1,0")
            self.assertEqual(shown[0][0], (0, 51, 255, 0))

    def test_a_pass_blends_with_a_second_colour(self) -> None:
        effect = """
            float4 both(out float4 second : SV_Target1) : SV_Target { second = 0.2; return 1; }
            BlendState dual { BlendEnable[0] = TRUE; SrcBlend = SRC1_COLOR; };
            technique10 T { pass { WITH(both()) SetBlendState(dual, float4(0, 0, 0, 0), ~0) } }"""
        drawn = self.draw(self.write("dual.fx", EFFECT + effect), "--technique", "T")
        self.assertEqual(drawn[0][0], (51, 51, 51, 255))

    def test_direct3d_9_passes_set_samplers_and_gamma(self) -> None:
        effect = """
            texture A, B; sampler s;
            sampler pair[2] = {sampler_state { Texture = <A>; }, sampler_state { Texture = <B>; }};
            float4 beyond() : COLOR { return tex2D(s, 1.25); }
            float4 both() : COLOR { return tex2D(pair[0], 0.25) + tex2D(pair[1], 0.25); }
            float4 grey() : COLOR { return 0.2; }
            technique Stages {
              pass { PixelShader = compile ps_2_0 beyond(); Texture[0] = <A>; }
              pass { AddressU[0] = Clamp; AlphaBlendEnable = true; DestBlend = One; }
            }
            technique Pair { pass { PixelShader = compile ps_2_0 both(); } }
            technique Gamma { pass { PixelShader = compile ps_2_0 grey(); SRGBWriteEnable = 1; } }
            """
        self.write("a.ppm", picture_of(2, RED, GREEN))
        self.write("b.ppm", picture_of(1, BLUE))
        arguments = self.write("old.fx", effect), "--texture=A=a.ppm", "--texture=B=b.ppm"
        for technique, pixel in {
            "Stages": (255, 255, 0, 255),
            "Pair": (255, 0, 255, 255),
            "Gamma": (124, 124, 124, 51),
        }.items():
            self.assertEqual(self.draw(*arguments, "--technique", technique)[0][0], pixel)

    def test_glsl_follows_opengl(self) -> None:
        fragment = """#version 330
            uniform mat2 turn = mat2(1); in vec2 uv; out vec4 color;
            layout(std140) uniform More { int unused; layout(row_major) mat2 last; };
            void main() {
              color = vec4(turn * uv, gl_FragCoord.y / 4, gl_FrontFacing ? 1 - last[1][0] : 0);
            }"""
        files = self.write("a.vert", PLAIN_VERTEX), self.write("a.frag", fragment)
        self.assertEqual(
            self.draw(*files),
            [[(64, 191, 96, 255), (191, 191, 96, 255)], [(64, 64, 32, 255), (191, 64, 32, 255)]],
        )
        turned = self.draw(*files, "--set", "turn=0,1,0,0", "--set", "last=0,0.2,0,0")
        self.assertEqual(turned[0][0], (191, 0, 96, 204))

    def test_push_constants_are_set_by_name(self) -> None:
        shader = """#version 450
            layout(push_constant) uniform P { float level[2]; layout(offset = 16) bool on; } p;
            layout(location = 0) out vec4 color;
            void main() { color = vec4(p.level[1], p.on, 0, 1); }"""
        drawn = self.draw(self.write("p.frag", shader), "--set", "level=0,0.4", "--set", "on=true")
        self.assertEqual(drawn[0][0], (102, 255, 0, 255))

    def test_elements_of_arrays_are_set(self) -> None:
        shaders = {
            "a.hlsl": "uint w[3] = {1, 2, 3}; float4 main() : SV_Target {"
            "  return float4(w[0], w[1], w[2], 255) / 255; }",
            "a.frag": "#version 330\nuniform uint w[3] = uint[](1u, 2u, 3u); out vec4 color;"
            "void main() { color = vec4(w[0], w[1], w[2], 255) / 255; }",
        }
        for shader in map(self.write, shaders, shaders.values()):
            self.assertEqual(self.draw(shader, "--set", "w[1]=0x10")[0][0], (1, 16, 3, 255))
            self.assertEqual(self.draw(shader, "--set", "w=7,8")[0][0], (7, 8, 3, 255))
            self.assertIn("no 'w[3]'", self.refusal(1, shader, "--set", "w[3]=1"))

    def test_files_share_a_header_and_make_their_own_triangle(self) -> None:
        self.write("common.h", "struct Corner { float4 position : SV_Position; };")
        vertex = """#include "common.h"
            Corner vs(uint i : SV_VertexID) {
              Corner corner = {float4(4.0 * (i & 1) - 1, 1 - 2.0 * (i & 2), 0, 1)};
              return corner;
            }"""
        fragment = '#include "common.h"\nfloat4 ps(Corner corner) : SV_Target { return 1; }'
        files = self.write("v.hlsl", vertex), self.write("p.hlsl", fragment)
        self.assertEqual(self.draw(*files), [[WHITE] * 2] * 2)

    def test_an_effect_finds_the_picture_that_it_names(self) -> None:
        self.write("art/t.ppm", picture_of(1, GREEN))
        text = TEXTURED["old.fx"].replace("picture;", 'picture <string ResourceName = "t.ppm";>;')
        self.assertEqual(self.draw(self.write("art/e.fx", text))[0][0], GREEN)

    def test_textures_are_upright_in_every_language(self) -> None:
        texture = self.write("a, b.ppm", picture_of(2, RED, GREEN, BLUE, WHITE))
        for name, text in TEXTURED.items():
            with self.subTest(name):
                drawn = self.draw(self.write(name, text), "--texture", f"picture={texture}")
                self.assertEqual(drawn, [[RED, GREEN], [BLUE, WHITE]])

    def test_small_levels_are_averages(self) -> None:
        texture = self.write("t.ppm", picture_of(2, RED, RED, RED, BLACK))
        shader = self.write("plain.frag", TEXTURED["plain.frag"])
        drawn = self.draw(shader, "--texture", f"picture={texture}", size="1x1")
        self.assertEqual(drawn, [[(191, 0, 0, 255)]])

    def test_a_cube_map_takes_six_faces(self) -> None:
        shader = """#version 330
            uniform samplerCube sky; out vec4 color;
            void main() {
              vec3 direction = vec3(0);
              direction[int(gl_FragCoord.x) / 2] = int(gl_FragCoord.x) % 2 == 0 ? 1 : -1;
              color = textureLod(sky, direction, 0);
            }"""
        faces = [(40 * face, 7, 0, 255) for face in range(6)]
        paths = [self.write(f"{n}.ppm", picture_of(1, face)).name for n, face in enumerate(faces)]
        source = self.write("sky.frag", shader)
        self.assertEqual(
            self.draw(source, "--texture", "sky=" + ",".join(paths), size="6x1"), [faces]
        )
        self.assertIn("takes six pictures", self.refusal(1, source, "--texture", "sky=0.ppm"))

    def test_the_camera_shows_a_cubes_front_top_and_right(self) -> None:
        for name, text in SEEN.items():
            with self.subTest(name):
                entries = self.write(name, text), "--vertex", "vs", "--fragment", "ps"
                drawn = self.draw(*entries, size="64x64", mesh="cube")
                seen = [drawn[y][x] for x, y in ((2, 2), (26, 36), (32, 20), (44, 34))]
                self.assertEqual(seen, [BLACK, BLUE, GREEN, RED])
                self.assertEqual(self.draw(*entries, size="8x8"), [[BLUE] * 8] * 8)

    def test_an_obj_file_keeps_its_positions(self) -> None:
        # The right half of the picture, as one polygon with no normals.
        text = (
            "# caf\xe9\r\nv 0 -1 0\r\nv 1 -1 0\r\nv 1 1 0\r\nv 0 1 0\r\nf -4 -3 \\\r\n-2 -1 # a\r\n"
        )
        mesh = self.write("half.obj", text.encode("latin-1"))
        vertex = """#version 330
            layout(location = 0) in vec4 position; layout(location = 1) in vec3 normal; out vec3 n;
            void main() { gl_Position = position; n = normal; }"""
        fragment = "#version 330\nin vec3 n; out vec4 color; void main() { color = vec4(n, 1); }"
        files = self.write("a.vert", vertex), self.write("a.frag", fragment)
        self.assertEqual(self.draw(*files, mesh=str(mesh)), [[BLACK, BLUE]] * 2)
        self.write("half.obj", b"\xef\xbb\xbf" + text.partition("\n")[2].encode())
        self.assertEqual(self.draw(*files, mesh=str(mesh)), [[BLACK, BLUE]] * 2)
        for bad in ("f 1 2 9\n", "f 1 2 3 9\n", "f 1 2 -9\n", "f 1/5 2/5 3/5\n", ""):
            self.write("half.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n" + bad)
            self.assertIn("half.obj", self.refusal(1, *files, "--mesh", mesh))

    def test_a_geometry_shader_gets_neighbours(self) -> None:
        # Only across a face's diagonal does a cube's neighbour have the same normal.
        vertex = """#version 330
            layout(location = 1) in vec3 normal; out vec3 n; void main() { n = normal; }"""
        geometry = """#version 330
            layout(triangles_adjacency) in; layout(points, max_vertices = 1) out;
            in vec3 n[]; out float alike;
            void main() {
              alike = dot(n[0], n[1] + n[3] + n[5]) / 5;
              gl_Position = vec4((gl_PrimitiveIDIn + 0.5) / 6 - 1, 0, 0, 1);
              EmitVertex();
            }"""
        fragment = "#version 330\nin float alike; out vec4 c; void main() { c = vec4(alike); }"
        files = map(self.write, ("a.vert", "a.geom", "a.frag"), (vertex, geometry, fragment))
        self.assertEqual(self.draw(*files, size="12x1", mesh="cube"), [[(51,) * 4] * 12])

    def test_frames_follow_the_time(self) -> None:
        shader = self.write(
            "t.frag",
            "#version 330\nuniform float iTime; out vec4 c; void main() { c = vec4(6 * iTime); }",
        )
        self.draw(shader, "--frames", "3")
        levels = [frame[0][0][0] for frame in frames_of(self.folder / "out.png")]
        self.assertEqual(levels, [0, 51, 102])
        self.output(HEDDLE, "render", shader, "--frames=2", "--set", "iTime=0.1", "-o", "f%03d.png")
        self.assertEqual(frames_of(self.folder / "f001.png")[0][511][511], (204,) * 4)

    def test_mistakes_name_what_exists(self) -> None:
        effect = self.write("e.fx", EFFECT)
        textured = self.write("t.frag", TEXTURED["plain.frag"])
        self.write("empty.png", "")
        for status, words, *arguments in (
            (1, "Coordinates", effect, "--technique", "None"),
            (1, "tint", effect, "--set", "tin=1"),
            (1, "takes 4 values", effect, "--set", "tint=1,2"),
            (1, "there are 'picture'", textured, "--texture", "image=empty.png"),
            (1, "cannot read the picture 'empty.png'", textured, "--texture", "picture=empty.png"),
            (1, "there is no uniform 'x'", textured, "--set", "x=1"),
            (2, "'one' is not a number", effect, "--set", "tint=one"),
            (2, "from 1 to 16384", effect, "--size", "20000x1"),
            (2, "different languages", effect, textured),
            (2, "quad, cube, sphere", effect, "--mesh", "torus"),
        ):
            with self.subTest(words):
                self.assertIn(words, self.refusal(status, *arguments))
        warning = self.call(HEDDLE, "render", textured, "-o", "out.png").stderr
        self.assertIn("--texture picture=FILE", warning)

    def test_the_tools_see_it(self) -> None:
        arguments = self.write("e.fx", EFFECT), "--mesh=quad", "--size=16x8", "-o", "out.png"
        self.call(HEDDLE, "check", "--json", "found.json", HEDDLE, "render", *arguments)
        self.assertEqual(self.read_json("found.json")["findings"], [])
        self.call(HEDDLE, "profile", "--json", "counts.json", HEDDLE, "render", *arguments)
        (draw,) = self.read_json("counts.json")["draws"]
        self.assertEqual(draw["counters"]["fragments"], 16 * 8)

    def test_the_example_draws_its_picture(self) -> None:
        self.environment["PATH"] = f"{HEDDLE.parent}:{self.environment['PATH']}"
        self.output(CHECKOUT / "examples/effects/draw.sh")
        (drawn,) = frames_of(self.folder / "ripple.png")
        (shown,) = frames_of(CHECKOUT / "docs/ripple.png")
        differences = [
            max(abs(one - other) for one, other in zip(*pixels, strict=True))
            for rows in zip(drawn, shown, strict=True)
            for pixels in zip(*rows, strict=True)
        ]
        self.assertLess(sum(difference > 2 for difference in differences), 100)


if __name__ == "__main__":
    unittest.main()
