#include "frontend/hlsl/States.h"

#include "frontend/hlsl/Checker.h"
#include "frontend/hlsl/Emitter.h"
#include "support/Characters.h"
#include "support/Text.h"
#include "support/Wording.h"

#include <algorithm>
#include <cmath>

namespace heddle::hlsl {
namespace {

using graphics::Blend;
using graphics::BlendFactor;
using graphics::StencilRule;
using R = StateReader &;
using D = DeviceState &;
using S = SamplerState &;

/// In capitals, without underscores or an API's prefix.
std::string plain(std::string_view word) {
  std::string text = upperCase(word);
  if (text.starts_with("D3D") || text.starts_with("GL_"))
    text.erase(0, text.find('_') + 1);
  std::erase(text, '_');
  return text;
}

bool isAmong(std::string_view word, std::string_view names) {
  return std::ranges::count(split(names, "|"), word) > 0;
}

/// The scalars of `{a, b}` and `int2(a, b)`, each with its component.
void listScalars(const Expr *value, std::vector<std::pair<const Expr *, unsigned>> &scalars) {
  if (value->kind == Expr::Kind::Construct && value->operands.size() > 1)
    for (const Expr *operand : value->operands)
      listScalars(operand, scalars);
  else
    for (unsigned i = 0; i < (value->variable ? value->variable->type : value->type)->numbers; ++i)
      scalars.emplace_back(value, i);
}

graphics::Comparison comparison(R r, unsigned index = 0) {
  return static_cast<graphics::Comparison>(r.choice(
      "NEVER LESS EQUAL LESSEQUAL|LEQUAL GREATER NOTEQUAL GREATEREQUAL|GEQUAL ALWAYS", index));
}

graphics::StencilChange change(R r, D d, unsigned index = 0) {
  return static_cast<graphics::StencilChange>(r.choice(
      d.api == Api::OpenGl ? "KEEP ZERO REPLACE INCR|INCRSAT DECR|DECRSAT INVERT INCRWRAP DECRWRAP"
                           : "KEEP ZERO REPLACE INCRSAT DECRSAT INVERT INCR DECR",
      index));
}

BlendFactor factor(R r, unsigned index = 0) {
  using enum BlendFactor;
  constexpr BlendFactor factors[] = {Zero,
                                     One,
                                     SourceColor,
                                     OneMinusSourceColor,
                                     SourceAlpha,
                                     OneMinusSourceAlpha,
                                     TargetAlpha,
                                     OneMinusTargetAlpha,
                                     TargetColor,
                                     OneMinusTargetColor,
                                     SourceAlphaSaturate,
                                     SourceAlpha,
                                     OneMinusSourceAlpha,
                                     ConstantColor,
                                     OneMinusConstantColor,
                                     SecondColor,
                                     OneMinusSecondColor,
                                     SecondAlpha,
                                     OneMinusSecondAlpha,
                                     ConstantAlpha,
                                     OneMinusConstantAlpha};
  return factors[r.choice(
      "ZERO ONE SRCCOLOR INVSRCCOLOR|ONEMINUSSRCCOLOR SRCALPHA INVSRCALPHA|ONEMINUSSRCALPHA "
      "DESTALPHA|DSTALPHA INVDESTALPHA|ONEMINUSDSTALPHA|ONEMINUSDESTALPHA DESTCOLOR|DSTCOLOR "
      "INVDESTCOLOR|ONEMINUSDSTCOLOR|ONEMINUSDESTCOLOR SRCALPHASAT|SRCALPHASATURATE - - "
      "BLENDFACTOR|CONSTANTCOLOR INVBLENDFACTOR|ONEMINUSCONSTANTCOLOR SRC1COLOR INVSRC1COLOR "
      "SRC1ALPHA INVSRC1ALPHA CONSTANTALPHA ONEMINUSCONSTANTALPHA",
      index)];
}

graphics::BlendOperation operation(R r, unsigned index = 0) {
  return static_cast<graphics::BlendOperation>(
      r.choice("ADD|FUNCADD SUBTRACT|FUNCSUBTRACT REVSUBTRACT|FUNCREVERSESUBTRACT MIN MAX", index));
}

std::uint32_t bitsOf(double number) { return representable(number, Scalar::Uint); }
std::uint8_t byte(R r, unsigned index = 0) { return bitsOf(r.number(index)); }

std::uint8_t channels(R r) {
  if (r.count() == 4)
    return r.truth(0) | r.truth(1) << 1 | r.truth(2) << 2 | r.truth(3) << 3;
  return bitsOf(r.number(0, "RED GREEN - BLUE - - - ALPHA - - - - - - ALL", 1)) & 15;
}

/// Four numbers, or Direct3D 9's 0xAARRGGBB.
std::array<float, 4> color(R r, unsigned first = 0) {
  std::array<float, 4> result{};
  for (unsigned i = 0; i < 4; ++i)
    result[i] = r.count() > 1 ? r.number(first + i)
                              : (bitsOf(r.number()) >> (i == 3 ? 24 : 16 - 8 * i) & 255) / 255.0;
  return result;
}

/// With no index, a state is for every target.
void eachTarget(R r, D d, const auto &set) {
  for (unsigned target = 0; target < graphics::maxTargets; ++target)
    if (r.assignment.index.value_or(target) == target)
      set(d.state.blends[target], d.blends[target]);
}

void setStencilOperations(R r, D d, StencilRule &rule, unsigned first) {
  rule = {rule.comparison, change(r, d, first), change(r, d, first + 1), change(r, d, first + 2)};
}

void eachFace(R r, D d, const auto &set) {
  const unsigned faces = r.choice("FRONT BACK FRONTANDBACK") + 1;
  if (!std::exchange(d.isTwoSided, true))
    d.state.back = d.state.front;
  if (faces & 1)
    set(d.state.front);
  if (faces & 2)
    set(d.state.back);
}

void setStencilTest(R r, D d, StencilRule &rule, unsigned first) {
  rule.comparison = comparison(r, first);
  d.state.stencilReference = byte(r, first + 1);
  d.state.stencilReadMask = byte(r, first + 2);
}

template <typename Target>
struct StateRow {
  std::string_view names;
  void (*apply)(R, Target &);
};

#define TARGETS(statement)                                                                         \
  [](R r, D d) { eachTarget(r, d, [&](Blend &blend, bool &) { statement; }); }
// clang-format off
constexpr StateRow<DeviceState> deviceStates[] = {
    {"ZENABLE|DEPTHENABLE|DEPTHTESTENABLE", [](R r, D d) { d.state.testsDepth = r.truth(); }},
    {"ZWRITEENABLE|DEPTHWRITEMASK|DEPTHMASK", [](R r, D d) { d.state.writesDepth = r.number(0, "ZERO ALL") != 0; }},
    {"ZFUNC|DEPTHFUNC", [](R r, D d) { d.state.depthTest = comparison(r); }},
    {"STENCILENABLE|STENCILTESTENABLE", [](R r, D d) { d.state.testsStencil = r.truth(); }},
    {"STENCILREF", [](R r, D d) { d.state.stencilReference = byte(r); }},
    {"STENCILREADMASK", [](R r, D d) { d.state.stencilReadMask = byte(r); }},
    {"STENCILWRITEMASK", [](R r, D d) { d.state.stencilWriteMask = byte(r); }},
    {"STENCILMASK", [](R r, D d) {
       (d.api == Api::OpenGl ? d.state.stencilWriteMask : d.state.stencilReadMask) = byte(r); }},
    {"STENCILFUNC|FRONTFACESTENCILFUNC", [](R r, D d) {
       if (r.count() > 1)
         return setStencilTest(r, d, d.state.front, 0);
       d.state.front.comparison = comparison(r); }},
    {"STENCILFAIL|FRONTFACESTENCILFAIL", [](R r, D d) { d.state.front.onFail = change(r, d); }},
    {"STENCILZFAIL|FRONTFACESTENCILDEPTHFAIL", [](R r, D d) { d.state.front.onDepthFail = change(r, d); }},
    {"STENCILPASS|FRONTFACESTENCILPASS", [](R r, D d) { d.state.front.onPass = change(r, d); }},
    {"CCWSTENCILFUNC|BACKFACESTENCILFUNC", [](R r, D d) { d.state.back.comparison = comparison(r); }},
    {"CCWSTENCILFAIL|BACKFACESTENCILFAIL", [](R r, D d) { d.state.back.onFail = change(r, d); }},
    {"CCWSTENCILZFAIL|BACKFACESTENCILDEPTHFAIL", [](R r, D d) { d.state.back.onDepthFail = change(r, d); }},
    {"CCWSTENCILPASS|BACKFACESTENCILPASS", [](R r, D d) { d.state.back.onPass = change(r, d); }},
    {"TWOSIDEDSTENCILMODE|STENCILTESTTWOSIDEENABLE", [](R r, D d) { d.isTwoSided = r.truth(); }},
    {"STENCILOP", [](R r, D d) { setStencilOperations(r, d, d.state.front, 0); }},
    {"STENCILOPSEPARATE", [](R r, D d) {
       eachFace(r, d, [&](StencilRule &rule) { setStencilOperations(r, d, rule, 1); }); }},
    {"STENCILFUNCSEPARATE", [](R r, D d) {
       eachFace(r, d, [&](StencilRule &rule) { setStencilTest(r, d, rule, 1); }); }},

    {"ALPHABLENDENABLE|BLENDENABLE", [](R r, D d) {
       eachTarget(r, d, [&](Blend &, bool &isOn) { isOn = r.truth(); }); }},
    {"SEPARATEALPHABLENDENABLE", [](R r, D d) { d.blendsAlphaApart = r.truth(); }},
    {"SRCBLEND", TARGETS(blend.color.source = factor(r))},
    {"DESTBLEND", TARGETS(blend.color.target = factor(r))},
    {"BLENDOP", TARGETS(blend.color.operation = operation(r))},
    {"SRCBLENDALPHA", TARGETS(blend.alpha.source = factor(r))},
    {"DESTBLENDALPHA", TARGETS(blend.alpha.target = factor(r))},
    {"BLENDOPALPHA", TARGETS(blend.alpha.operation = operation(r))},
    {"BLENDFUNC", TARGETS(blend.color.source = blend.alpha.source = factor(r);
                          blend.color.target = blend.alpha.target = factor(r, 1))},
    {"BLENDFUNCSEPARATE", TARGETS(blend.color.source = factor(r); blend.color.target = factor(r, 1);
                                  blend.alpha.source = factor(r, 2); blend.alpha.target = factor(r, 3);
                                  d.blendsAlphaApart = true)},
    {"BLENDEQUATION", TARGETS(blend.color.operation = blend.alpha.operation = operation(r))},
    {"BLENDEQUATIONSEPARATE", TARGETS(blend.color.operation = operation(r);
                                      blend.alpha.operation = operation(r, 1); d.blendsAlphaApart = true)},
    {"RENDERTARGETWRITEMASK|COLORMASK", TARGETS(blend.writeMask = channels(r))},
    {"COLORWRITEENABLE", [](R r, D d) { d.state.blends[0].writeMask = channels(r); }},
    {"COLORWRITEENABLE1", [](R r, D d) { d.state.blends[1].writeMask = channels(r); }},
    {"COLORWRITEENABLE2", [](R r, D d) { d.state.blends[2].writeMask = channels(r); }},
    {"COLORWRITEENABLE3", [](R r, D d) { d.state.blends[3].writeMask = channels(r); }},
    {"BLENDFACTOR|BLENDCOLOR|ABBLENDFACTOR", [](R r, D d) { d.state.blendConstants = color(r); }},
    {"MULTISAMPLEMASK|ABSAMPLEMASK", [](R r, D d) { d.state.sampleMask = bitsOf(r.number()); }},
    {"ALPHATOCOVERAGEENABLE|SAMPLEALPHATOCOVERAGEENABLE", [](R r, D d) { d.state.alphaToCoverage = r.truth(); }},
    {"SRGBWRITEENABLE", [](R r, D d) { d.state.writesSrgb = r.truth(); }},
    {"ALPHATESTENABLE", [](R r, D d) { d.testsAlpha = r.truth(); }},
    {"ALPHAREF", [](R r, D d) { d.state.alphaReference = r.number() / (d.api == Api::OpenGl ? 1 : 255); }},
    {"ALPHAFUNC", [](R r, D d) {
       d.state.alphaTest = comparison(r);
       if (r.count() > 1)
         d.state.alphaReference = r.number(1); }},

    {"CULLMODE", [](R r, D d) {
       const unsigned mode = r.choice(d.api == Api::Direct3D10 ? "NONE FRONT BACK" : "NONE CW CCW");
       const bool isTurned = d.api != Api::Direct3D10 && !d.state.frontIsClockwise;
       d.culls = mode != 0;
       d.state.cullsFront = (mode == 1) != isTurned;
       d.state.cullsBack = !d.state.cullsFront; }},
    {"CULLFACEENABLE", [](R r, D d) { d.culls = r.truth(); }},
    {"CULLFACE", [](R r, D d) {
       const unsigned faces = r.choice("FRONT BACK FRONTANDBACK") + 1;
       d.state.cullsFront = faces & 1;
       d.state.cullsBack = faces & 2; }},
    {"FRONTFACE", [](R r, D d) { d.state.frontIsClockwise = r.choice("CW CCW") == 0; }},
    {"FRONTCOUNTERCLOCKWISE", [](R r, D d) { d.state.frontIsClockwise = !r.truth(); }},
    {"FILLMODE|POLYGONMODE", [](R r, D d) {
       d.state.fill = static_cast<RenderState::Fill>(2 - r.choice("POINT WIREFRAME|LINE SOLID|FILL", r.count() > 1)); }},
    {"DEPTHCLIPENABLE", [](R r, D d) { d.state.clipsDepth = r.truth(); }},
    {"DEPTHCLAMPENABLE", [](R r, D d) { d.state.clipsDepth = !r.truth(); }},
    {"DEPTHBIAS", [](R r, D d) { d.state.depthBias = r.number() * (d.api == Api::Direct3D9 ? 0x1p24 : 1); }},
    {"SLOPESCALEDEPTHBIAS|SLOPESCALEDDEPTHBIAS", [](R r, D d) { d.state.slopeBias = r.number(); }},
    {"DEPTHBIASCLAMP", [](R r, D d) { d.state.biasClamp = r.number(); }},
    {"POLYGONOFFSET", [](R r, D d) { d.state.slopeBias = r.number(); d.state.depthBias = r.number(1); }},
    {"POLYGONOFFSETFILLENABLE", [](R r, D d) { d.offsetsDepth = r.truth(); }},
    {"LINEWIDTH", [](R r, D d) { d.state.lineWidth = r.number(); }},
};
// clang-format on
#undef TARGETS

using Filter = SamplerState::Filter;

template <unsigned Axis>
void setAddressing(R r, S s) {
  s.addressing[Axis] = static_cast<SamplerState::Addressing>(
      r.choice("WRAP|REPEAT MIRROR|MIRROREDREPEAT CLAMP|CLAMPTOEDGE BORDER|CLAMPTOBORDER "
               "MIRRORONCE|MIRRORCLAMP|MIRRORCLAMPTOEDGE|MIRRORCLAMPTOBORDER"));
}

constexpr std::string_view oldFilters =
    "NONE POINT|NEAREST LINEAR ANISOTROPIC - - PYRAMIDALQUAD GAUSSIANQUAD NEARESTMIPMAPNEAREST "
    "LINEARMIPMAPNEAREST NEARESTMIPMAPLINEAR LINEARMIPMAPLINEAR";
constexpr unsigned anisotropicFilter = 3, firstMipmapFilter = 8;

struct SamplerDraft {
  SamplerState state;
  bool isAnisotropic = false;
  bool compares = false;
};

void setMinify(R r, SamplerDraft &s) {
  const unsigned filter = r.choice(oldFilters, 0, 0);
  s.isAnisotropic = filter == anisotropicFilter;
  s.state.minify =
      (filter < firstMipmapFilter ? filter > 1 : filter % 2) ? Filter::Linear : Filter::Nearest;
  if (filter >= firstMipmapFilter)
    s.state.levels = filter >= firstMipmapFilter + 2 ? Filter::Linear : Filter::Nearest;
}

/// Direct3D 10's names, such as MIN_POINT_MAG_MIP_LINEAR, stand for these bits.
void setFilters(R r, SamplerDraft &s) {
  constexpr unsigned linearLevels = 1, linearMagnify = 4, linearMinify = 16, anisotropic = 64,
                     compares = 128;
  const Expr &value = *r.assignment.values.at(0);
  const std::string name = plain(value.text);
  unsigned bits = 0;
  if (value.kind != Expr::Kind::Word || value.variable) {
    bits = bitsOf(r.number());
  } else if (name.ends_with("ANISOTROPIC")) {
    bits = anisotropic | linearLevels | linearMagnify | linearMinify;
  } else {
    for (const auto &[part, bit] :
         {std::pair("MIN", linearMinify), {"MAG", linearMagnify}, {"MIP", linearLevels}}) {
      const std::size_t at = name.find(part);
      if (at == std::string::npos || name.find("LINEAR", at) == name.find("POINT", at))
        r.choice("MIN_MAG_MIP_POINT MIN_MAG_LINEAR_MIP_POINT MIN_MAG_MIP_LINEAR ANISOTROPIC");
      bits |= name.find("LINEAR", at) < name.find("POINT", at) ? bit : 0;
    }
  }
  const auto filterOf = [&](unsigned bit) { return bits & bit ? Filter::Linear : Filter::Nearest; };
  s.state.minify = filterOf(linearMinify);
  s.state.magnify = filterOf(linearMagnify);
  s.state.levels = filterOf(linearLevels);
  s.isAnisotropic = bits & anisotropic;
  s.compares = (bits & compares) || name.find("COMPARISON") != std::string::npos;
}

// clang-format off
constexpr StateRow<SamplerDraft> samplerStates[] = {
    {"TEXTURE", [](R r, SamplerDraft &s) {
       const Variable *texture = r.assignment.values.empty() ? nullptr : rootOf(r.assignment.values[0]);
       s.state.texture = texture ? texture->name : ""; }},
    {"ADDRESSU|WRAPS", [](R r, SamplerDraft &s) { setAddressing<0>(r, s.state); }},
    {"ADDRESSV|WRAPT", [](R r, SamplerDraft &s) { setAddressing<1>(r, s.state); }},
    {"ADDRESSW|WRAPR", [](R r, SamplerDraft &s) { setAddressing<2>(r, s.state); }},
    {"FILTER", setFilters},
    {"MINFILTER", setMinify},
    {"MAGFILTER", [](R r, SamplerDraft &s) {
       s.state.magnify = r.choice(oldFilters, 0, 0) > 1 ? Filter::Linear : Filter::Nearest; }},
    {"MIPFILTER", [](R r, SamplerDraft &s) { s.state.levels = static_cast<Filter>(std::min(2U, r.choice(oldFilters, 0, 0))); }},
    {"MAXANISOTROPY", [](R r, SamplerDraft &s) { s.state.anisotropy = std::fmin(std::fmax(r.number(), 1), 16); }},
    {"MIPMAPLODBIAS|MIPLODBIAS|LODBIAS", [](R r, SamplerDraft &s) { s.state.levelBias = r.number(); }},
    {"MINLOD|MAXMIPLEVEL|MINMIPLEVEL|BASELEVEL", [](R r, SamplerDraft &s) { s.state.minLevel = r.number(); }},
    {"MAXLOD|MAXLEVEL", [](R r, SamplerDraft &s) { s.state.maxLevel = std::fmin(r.number(), 1000); }},
    {"BORDERCOLOR", [](R r, SamplerDraft &s) { s.state.border = color(r); }},
    {"COMPARISONFUNC|COMPAREFUNC", [](R r, SamplerDraft &s) { s.state.comparison = comparison(r); }},
    {"COMPAREMODE", [](R r, SamplerDraft &s) { s.compares = r.choice("NONE COMPARERTOTEXTURE", 0, 0) == 1; }},
    {"SRGBTEXTURE", [](R r, SamplerDraft &s) { s.state.isSrgb = r.truth(); }},
    {"GENERATEMIPMAP|DEPTHMODE|ELEMENTINDEX|DMAPOFFSET", [](R, SamplerDraft &) {}},
};
// clang-format on

template <typename Target>
bool applyRow(std::span<const StateRow<Target>> rows, R reader, Target &target) {
  const std::string name = plain(reader.assignment.name);
  for (const StateRow<Target> &row : rows)
    if (row.names.find(name) != std::string_view::npos && isAmong(name, row.names)) {
      row.apply(reader, target);
      return true;
    }
  return false;
}

} // namespace

unsigned StateReader::count() const {
  std::vector<std::pair<const Expr *, unsigned>> scalars;
  for (const Expr *value : assignment.values)
    listScalars(value, scalars);
  return scalars.size();
}

double StateReader::numberOf(const Expr &value, unsigned component, std::string_view words,
                             int first) {
  if (value.kind == Expr::Kind::Binary && value.op == Operator::BitOr)
    return bitsOf(numberOf(*value.operands[0], component, words, first)) |
           bitsOf(numberOf(*value.operands[1], component, words, first));
  if (value.kind != Expr::Kind::Word)
    return evaluator.require(value, "a state's value").at(component);
  const std::string word = plain(value.text);
  std::vector<std::string> known;
  for (int number = first; const std::string &names : split(words, " ")) {
    if (isAmong(word, names))
      return number;
    if (names != "-")
      known.push_back(names.substr(0, names.find('|')));
    ++number;
  }
  if (value.variable && value.variable->type->numbers > 0)
    return numberOf({.kind = Expr::Kind::Variable,
                     .type = value.variable->type,
                     .at = value.at,
                     .variable = value.variable},
                    component, words, first);
  if (word == "TRUE" || word == "FALSE")
    return word == "TRUE";
  diagnostics.fail(value.at, "the state '{}' cannot be '{}'{}", assignment.name, value.text,
                   known.empty() ? "" : "; its values are " + quotedList(known));
}

double StateReader::number(unsigned index, std::string_view words, int first) {
  std::vector<std::pair<const Expr *, unsigned>> scalars;
  for (const Expr *value : assignment.values)
    listScalars(value, scalars);
  // A word that is also the name of a texture or the like.
  if (scalars.empty() && !assignment.values.empty() &&
      assignment.values[0]->kind == Expr::Kind::Word)
    scalars.emplace_back(assignment.values[0], 0);
  if (index >= scalars.size())
    diagnostics.fail(assignment.at, "the state '{}' needs {} numbers or more", assignment.name,
                     index + 1);
  return numberOf(*scalars[index].first, scalars[index].second, words, first);
}

unsigned StateReader::choice(std::string_view words, unsigned index, int first) {
  const double value = number(index, words, first);
  if (std::isnan(value) || value < first || value > first + std::ranges::count(words, ' '))
    diagnostics.fail(assignment.at, "the state '{}' cannot be {}", assignment.name, value);
  return value - first;
}

DeviceState::DeviceState(Api api)
    : api(api), blendsAlphaApart(api == Api::Direct3D10), isTwoSided(api == Api::Direct3D10),
      culls(api != Api::OpenGl), offsetsDepth(api != Api::OpenGl) {
  state.frontIsClockwise = state.testsDepth = api != Api::OpenGl;
  if (api == Api::Direct3D9)
    state.depthTest = graphics::Comparison::LessOrEqual;
  if (api != Api::OpenGl)
    state.blendConstants.fill(1);
}

RenderState DeviceState::resolve() const {
  RenderState result = state;
  for (unsigned target = 0; target < graphics::maxTargets; ++target) {
    Blend &blend = result.blends[target];
    if (!blends[target])
      blend.color = blend.alpha = {};
    else if (!blendsAlphaApart)
      blend.alpha = blend.color;
  }
  if (!isTwoSided)
    result.back = result.front;
  if (!culls)
    result.cullsFront = result.cullsBack = false;
  if (!testsAlpha)
    result.alphaTest = graphics::Comparison::Always;
  if (!offsetsDepth)
    result.depthBias = result.slopeBias = 0;
  return result;
}

void resetStates(std::string_view kind, DeviceState &device) {
  const DeviceState fresh(Api::Direct3D10);
  const RenderState &from = fresh.state;
  RenderState &to = device.state;
  const auto reset = [&](auto... members) { ((to.*members = from.*members), ...); };
  using T = RenderState;
  if (kind == "BlendState") {
    device.blends = {};
    reset(&T::blends, &T::alphaToCoverage);
  } else if (kind == "DepthStencilState") {
    reset(&T::testsDepth, &T::writesDepth, &T::depthTest, &T::testsStencil, &T::front, &T::back,
          &T::stencilReadMask, &T::stencilWriteMask);
  } else {
    device.culls = true;
    reset(&T::frontIsClockwise, &T::cullsFront, &T::cullsBack, &T::fill, &T::clipsDepth,
          &T::depthBias, &T::slopeBias, &T::biasClamp);
  }
}

bool applyState(StateReader reader, DeviceState &device) {
  return applyRow<DeviceState>(deviceStates, reader, device);
}

bool isSamplerState(std::string_view name) {
  return std::ranges::any_of(
      samplerStates, [word = plain(name)](const auto &row) { return isAmong(word, row.names); });
}

bool isOtherState(std::string_view name) {
  const std::string word = plain(name);
  return std::ranges::any_of(
      split("ADDRESS ALPHAARG ALPHAOP AMBIENT ANTIALIASEDLINE AUTONORMAL BORDERCOLOR BUMPENV "
            "CLEAR CLIP COLORARG COLORLOGIC COLORMAT COLOROP COLORTRANSFORM COLORVERTEX "
            "CONSTANT DEBUG DEPTHBOUNDS DEPTHRANGE DIFFUSEMATERIAL DITHER EMISSIVEMATERIAL FOG "
            "FRAGMENTENV FRAGMENTLOCAL FVF INDEXEDVERTEX LASTPIXEL LIGHT LINESMOOTH LINESTIPPLE "
            "LOCALVIEWER LOGICOP MAGFILTER MATERIAL MAXANISOTROPY MAXMIPLEVEL MINFILTER "
            "MIPFILTER MIPMAPLODBIAS MODELVIEW MULTISAMPLE NORMALIZE PATCH PIXELSHADERCONSTANT "
            "POINT POLYGON PROJECTION RANGEFOG RESCALENORMAL RESULTARG SAMPLE SCISSOR "
            "SETRENDERTARGETS SHADEMODE SPECULAR SRGB TEX TWEENFACTOR VERTEXBLEND VERTEXENV "
            "VERTEXLOCAL VERTEXPROGRAMPOINTSIZE VERTEXPROGRAMTWOSIDE VERTEXSHADERCONSTANT "
            "VIEWTRANSFORM WORLDTRANSFORM WRAP",
            " "),
      [&](const std::string &stem) { return word.starts_with(stem); });
}

SamplerState resolveSampler(const StateBlock &block, Api api, Evaluator &evaluator,
                            Diagnostics &diagnostics) {
  SamplerDraft draft;
  SamplerState &state = draft.state;
  if (api == Api::Direct3D10) {
    state.minify = state.magnify = state.levels = Filter::Linear;
    state.addressing.fill(SamplerState::Addressing::Clamp);
    state.anisotropy = 16;
  } else if (api == Api::OpenGl) {
    state.magnify = state.levels = Filter::Linear;
  }
  for (const StateAssignment &assignment : block) {
    StateReader reader(assignment, evaluator, diagnostics);
    // OpenGL's filter for minifying also says whether there are levels.
    if (api == Api::OpenGl && plain(assignment.name) == "MINFILTER" &&
        std::ranges::none_of(block,
                             [](const auto &each) { return plain(each.name) == "MIPFILTER"; }))
      state.levels = Filter::None;
    if (assignment.values.empty() || !applyRow<SamplerDraft>(samplerStates, reader, draft))
      diagnostics.error(assignment.at, "a sampler has no state '{}'", assignment.name);
  }
  if (!draft.isAnisotropic && api != Api::OpenGl)
    state.anisotropy = 1;
  if (draft.compares && !state.comparison)
    state.comparison =
        api == Api::OpenGl ? graphics::Comparison::LessOrEqual : graphics::Comparison::Never;
  if (!draft.compares && api == Api::OpenGl)
    state.comparison.reset();
  return state;
}

} // namespace heddle::hlsl
