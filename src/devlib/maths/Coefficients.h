// Constants and polynomials, from scripts/fit-maths.py, which says how it fits them.
// An error is the most that a polynomial adds to that of the result it is for.

#pragma once

#include "devlib/maths/Pair.h"

namespace heddle::maths {

template <class T>
constexpr Pair<T> pi{byFormat<T>(0x1.921fb6p+1f, 0x1.921fb54442d18p+1),
                     byFormat<T>(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53)};

template <class T>
constexpr Pair<T> twoOverPi{byFormat<T>(0x1.45f306p-1f, 0x1.45f306dc9c883p-1),
                            byFormat<T>(0x1.b9391p-26f, -0x1.6b01ec5417056p-55)};

template <class T>
constexpr Pair<T> ln2{byFormat<T>(0x1.62e43p-1f, 0x1.62e42fefa39efp-1),
                      byFormat<T>(-0x1.05c61p-29f, 0x1.abc9e3b39803fp-56)};

template <class T>
constexpr Pair<T> ln10{byFormat<T>(0x1.26bb1cp+1f, 0x1.26bb1bbb55516p+1),
                       byFormat<T>(-0x1.12aabap-25f, -0x1.f48ad494ea3e9p-53)};

template <class T>
constexpr Pair<T> log2OfE{byFormat<T>(0x1.715476p+0f, 0x1.71547652b82fep+0),
                          byFormat<T>(0x1.4ae0cp-26f, 0x1.777d0ffda0d24p-56)};

template <class T>
constexpr Pair<T> log10OfE{byFormat<T>(0x1.bcb7b2p-2f, 0x1.bcb7b1526e50ep-2),
                           byFormat<T>(-0x1.5b235ep-27f, 0x1.95355baaafad3p-57)};

template <class T>
constexpr Pair<T> log10Of2{byFormat<T>(0x1.344136p-2f, 0x1.34413509f79ffp-2),
                           byFormat<T>(-0x1.ec10cp-27f, -0x1.9dc1da994fd21p-59)};

template <class T>
constexpr Pair<T> sqrtHalf{byFormat<T>(0x1.6a09e6p-1f, 0x1.6a09e667f3bcdp-1),
                           byFormat<T>(0x1.9fcef4p-27f, -0x1.bdd3413b26456p-55)};

template <class T>
constexpr Pair<T> twoThirds{byFormat<T>(0x1.555556p-1f, 0x1.5555555555555p-1),
                            byFormat<T>(-0x1.555556p-26f, 0x1.5555555555555p-55)};

template <class T>
constexpr Pair<T> oneMinusEulerGamma{byFormat<T>(0x1.b0ee6p-2f, 0x1.b0ee6072093cep-2),
                                     byFormat<T>(0x1.c824f4p-28f, 0x1.6cb90701fbfabp-58)};

template <class T>
constexpr Pair<T> stirlingConstant{byFormat<T>(0x1.acfe3ap-2f, 0x1.acfe390c97d69p-2),
                                   byFormat<T>(-0x1.e6d052p-27f, 0x1.3494bc9001442p-56)};

/// (e^x - 1 - x) / x^2, for x in [-0.3467, 0.3467].
HEDDLE_INLINE float expTail(float x) {
  // Degree 4, error 2^-28.2.
  return horner(x, 0x1.fffffcp-2f, 0x1.555492p-3f, 0x1.5558aap-5f, 0x1.123988p-7f, 0x1.6a5414p-10f);
}
HEDDLE_INLINE double expTail(double x) {
  // Degree 9, error 2^-57.9.
  return twoChains(x, 0x1.000000000000ap-1, 0x1.55555555555p-3, 0x1.55555555506a5p-5,
                   0x1.111111112638p-7, 0x1.6c16c1847e85cp-10, 0x1.a01a01327cecdp-13,
                   0x1.a01999469339fp-16, 0x1.71df13473fb6p-19, 0x1.28ae16010abb9p-22,
                   0x1.ad9bdb330024bp-26);
}

/// (e^x - 1 - x) / x^2, for x in [-0.3467, 0.3467].
HEDDLE_INLINE float expm1Tail(float x) {
  // Degree 5, error 2^-31.0.
  return horner(x, 0x1p-1f, 0x1.555554p-3f, 0x1.5554fp-5f, 0x1.111302p-7f, 0x1.6d4372p-10f,
                0x1.9e156p-13f);
}
HEDDLE_INLINE double expm1Tail(double x) {
  // Degree 10, error 2^-61.5.
  return twoChains(x, 0x1p-1, 0x1.5555555555559p-3, 0x1.555555555554dp-5, 0x1.111111110f654p-7,
                   0x1.6c16c16c1ab05p-10, 0x1.a01a01b003fe8p-13, 0x1.a01a018e0b4p-16,
                   0x1.71ddf80de5fe4p-19, 0x1.27e5134470e06p-22, 0x1.af5f2f47d0b99p-26,
                   0x1.1f1a22d56b19cp-29);
}

/// (2^x - 1) / x, for x in [-0.5, 0.5].
HEDDLE_INLINE float exp2Tail(float x) {
  // Degree 5, error 2^-27.9.
  return horner(x, 0x1.62e43p-1f, 0x1.ebfbd6p-3f, 0x1.c6af76p-5f, 0x1.3b3208p-7f, 0x1.5f0b86p-10f,
                0x1.3eb4ccp-13f);
}
HEDDLE_INLINE double exp2Tail(double x) {
  // Degree 10, error 2^-57.4.
  return twoChains(x, 0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a4p-3, 0x1.c6b08d704a127p-5,
                   0x1.3b2ab6fba01b2p-7, 0x1.5d87fe78a0012p-10, 0x1.4309130ebe981p-13,
                   0x1.ffcbfc5e693fap-17, 0x1.62bfc7d7dee4ep-20, 0x1.b525354c54d7dp-24,
                   0x1.e61af3c2bd8e1p-28, 0x1.e9558cbf9b679p-32);
}

/// (2^x - 1) / x, for x in [-0.5, 0.5].
HEDDLE_INLINE float roughExp2Tail(float x) {
  // Degree 4, error 2^-23.9.
  return horner(x, 0x1.62e424p-1f, 0x1.ebf9b4p-3f, 0x1.c6babcp-5f, 0x1.3cecd8p-7f, 0x1.5aab82p-10f);
}

/// (cosh r - 1) / r^2, where x = r^2, for x in [0, 0.1203].
HEDDLE_INLINE float coshTail(float x) {
  // Degree 2, error 2^-33.2.
  return horner(x, 0x1p-1f, 0x1.5554e4p-5f, 0x1.6d5162p-10f);
}
HEDDLE_INLINE double coshTail(double x) {
  // Degree 4, error 2^-58.0.
  return horner(x, 0x1.000000000000cp-1, 0x1.555555554fde4p-5, 0x1.6c16c18612cf8p-10,
                0x1.a0199592dd9c7p-16, 0x1.28b121241807ap-22);
}

/// (sinh r - r) / r^3, where x = r^2, for x in [0, 0.1203].
HEDDLE_INLINE float sinhTail(float x) {
  // Degree 2, error 2^-34.1.
  return horner(x, 0x1.555556p-3f, 0x1.110fep-7f, 0x1.a293b4p-13f);
}
HEDDLE_INLINE double sinhTail(double x) {
  // Degree 4, error 2^-61.7.
  return horner(x, 0x1.5555555555559p-3, 0x1.111111110f645p-7, 0x1.a01a01b00da7cp-13,
                0x1.71ddf7eef88e7p-19, 0x1.af5f6debb9671p-26);
}

/// (tanh r - r) / r^3, where x = r^2, for x in [0, 0.0301].
HEDDLE_INLINE float tanhTail(float x) {
  // Degree 2, error 2^-32.5.
  return horner(x, -0x1.55554ep-2f, 0x1.1105ap-3f, -0x1.afe01ep-5f);
}

/// (log(1 + x) - x) / x^2, for x in [-0.2929, 0.4143].
HEDDLE_INLINE float log1pTail(float x) {
  // Degree 8, error 2^-27.8.
  return twoChains(x, -0x1.fffff8p-2f, 0x1.55555p-2f, -0x1.000432p-2f, 0x1.99a412p-3f,
                   -0x1.5425b6p-3f, 0x1.226ee6p-3f, -0x1.0f417p-3f, 0x1.085a66p-3f,
                   -0x1.382b76p-4f);
}

/// log2(1 + x) / x, for x in [-0.2929, 0.4143].
HEDDLE_INLINE float roughLog2Tail(float x) {
  // Degree 7, error 2^-24.3.
  return twoChains(x, 0x1.715472p+0f, -0x1.7155bap-1f, 0x1.ec7b32p-2f, -0x1.70ba5cp-2f,
                   0x1.259a68p-2f, -0x1.00196ap-2f, 0x1.e4fadap-3f, -0x1.2a1e74p-3f);
}

/// 2 (atanh s - s) / s^3, where x = s^2, for x in [0, 0.02944].
HEDDLE_INLINE float atanhTail(float x) {
  // Degree 3, error 2^-35.0.
  return horner(x, 0x1.555554p-1f, 0x1.999bd6p-2f, 0x1.23f0f4p-2f, 0x1.ec3a3cp-3f);
}
HEDDLE_INLINE double atanhTail(double x) {
  // Degree 6, error 2^-59.5.
  return twoChains(x, 0x1.5555555555592p-1, 0x1.999999997ff1ap-2, 0x1.24924941e18e3p-2,
                   0x1.c71c5213dab25p-3, 0x1.74663d14d801ap-3, 0x1.39a1e355b6e9fp-3,
                   0x1.2f03ff46884fbp-3);
}

/// 2 (atanh s - s - s^3 / 3) / s^5, where x = s^2, for x in [0, 0.02944].
HEDDLE_INLINE double atanhRest(double x) {
  // Degree 6, error 2^-66.3.
  return twoChains(x, 0x1.9999999999b3p-2, 0x1.2492492457d62p-2, 0x1.c71c722d665e1p-3,
                   0x1.745ce9e331c8p-3, 0x1.3b1eec1a0960dp-3, 0x1.0f7fe7947b36dp-3,
                   0x1.0e42c4dc01035p-3);
}

/// x^(-1/3), for x in [1, 2].
HEDDLE_INLINE float roughRcbrt(float x) {
  // Degree 5, error 2^-17.4.
  return horner(x - 0x1.8p+0f, 0x1.bf4696p-1f, -0x1.8d9a1cp-3f, 0x1.5ff9acp-4f, -0x1.6b8116p-5f,
                0x1.d1c9cp-6f, -0x1.16c3ep-6f);
}
HEDDLE_INLINE double roughRcbrt(double x) {
  // Degree 5, error 2^-17.4.
  return horner(x - 0x1.8p+0, 0x1.bf4695a362964p-1, -0x1.8d9a1c1e1562cp-3, 0x1.5ff9db47a855dp-4,
                -0x1.6b810d12c258ep-5, 0x1.d1c75cae3a56p-6, -0x1.16c41d7efc314p-6);
}

/// (sin r - r) / r^3, where x = r^2, for x in [0, 0.6241].
HEDDLE_INLINE float sinTail(float x) {
  // Degree 2, error 2^-27.9.
  return horner(x, -0x1.555546p-3f, 0x1.11076cp-7f, -0x1.994d12p-13f);
}
HEDDLE_INLINE double sinTail(double x) {
  // Degree 5, error 2^-57.9.
  return horner(x, -0x1.5555555555548p-3, 0x1.111111110f711p-7, -0x1.a01a019be2261p-13,
                0x1.71de354cdbc8dp-19, -0x1.ae5e437de22eap-26, 0x1.5d889fd84eb29p-33);
}

/// (sin r - r) / r^3, where x = r^2, for x in [0, 2.48062].
HEDDLE_INLINE float roughSinTail(float x) {
  // Degree 3, error 2^-27.6.
  return horner(x, -0x1.555548p-3f, 0x1.110e5ap-7f, -0x1.9f5d44p-13f, 0x1.5cd564p-19f);
}

/// (cos r - 1 + r^2 / 2) / r^4, where x = r^2, for x in [0, 0.6241].
HEDDLE_INLINE float cosTail(float x) {
  // Degree 2, error 2^-33.1.
  return horner(x, 0x1.55554ap-5f, -0x1.6c0c24p-10f, 0x1.99e5cap-16f);
}
HEDDLE_INLINE double cosTail(double x) {
  // Degree 5, error 2^-64.1.
  return horner(x, 0x1.555555555554bp-5, -0x1.6c16c16c14ffep-10, 0x1.a01a019c8a557p-16,
                -0x1.27e4f7ec368cfp-22, 0x1.1ee9d6ee2e9ep-29, -0x1.8fa36192bb12ap-37);
}

/// (cos r - 1) / r^2, where x = r^2, for x in [0, 2.48062].
HEDDLE_INLINE float roughCosTail(float x) {
  // Degree 3, error 2^-24.1.
  return horner(x, -0x1.ffffd2p-2f, 0x1.554fa8p-5f, -0x1.6b37c4p-10f, 0x1.85060cp-16f);
}

/// (asin s - s) / s^3, where x = s^2, for x in [0, 0.25].
HEDDLE_INLINE float asinTail(float x) {
  // Degree 4, error 2^-27.6.
  return horner(x, 0x1.5555cap-3f, 0x1.33016cp-4f, 0x1.7489e4p-5f, 0x1.8bb868p-6f, 0x1.59c9acp-5f);
}
HEDDLE_INLINE double asinTail(double x) {
  // Degree 11, error 2^-55.9.
  return twoChains(x, 0x1.5555555555387p-3, 0x1.333333336f85dp-4, 0x1.6db6db41d63c6p-5,
                   0x1.f1c72c6c6c247p-6, 0x1.6e89ef90ce7acp-6, 0x1.1c6c265420ef4p-6,
                   0x1.c6f89a700dea9p-7, 0x1.8ee3e7654f479p-7, 0x1.aaba2bcf6ef3ep-8,
                   0x1.40ad6eb923dep-6, -0x1.0aede0b740edfp-6, 0x1.05cbfba953fb8p-5);
}

/// (atan s - s) / s^3, where x = s^2, for x in [0, 1].
HEDDLE_INLINE float atanTail(float x) {
  // Degree 7, error 2^-26.0.
  return horner(x, -0x1.5554e6p-2f, 0x1.997ae8p-3f, -0x1.231bbp-3f, 0x1.b56ac4p-4f, -0x1.3683bap-4f,
                0x1.64d1d6p-5f, -0x1.0fb2ap-6f, 0x1.85f124p-9f);
}
HEDDLE_INLINE double atanTail(double x) {
  // Degree 18, error 2^-55.1.
  return horner(
      x, -0x1.5555555555464p-2, 0x1.9999999985c87p-3, -0x1.2492491ffa89fp-3, 0x1.c71c70b04109fp-4,
      -0x1.745d034f450e8p-4, 0x1.3b12be8561406p-4, -0x1.1108f12d67eb2p-4, 0x1.e17b8ca0663d7p-5,
      -0x1.ad4047a93754bp-5, 0x1.7f0c35c844998p-5, -0x1.4fa0aae8b7656p-5, 0x1.17b5ec2b278f5p-5,
      -0x1.a8d43298a00ccp-6, 0x1.17e26a604ad62p-6, -0x1.2f92b0fa9ca51p-7, 0x1.ff294837cf989p-9,
      -0x1.3578e9054d1bdp-10, 0x1.dba0c0edd396ap-13, -0x1.5a906494e9861p-16);
}

/// erf(a) / a - 1, where x = a^2, for x in [0, 1].
HEDDLE_INLINE float erfTail(float x) {
  // Degree 6, error 2^-29.5.
  return twoChains(x, 0x1.06eba8p-3f, -0x1.81274p-2f, 0x1.ce2d52p-4f, -0x1.b7fec4p-6f,
                   0x1.542fecp-8f, -0x1.a5197ap-11f, 0x1.4c5cb4p-14f);
}
HEDDLE_INLINE double erfTail(double x) {
  // Degree 11, error 2^-55.9.
  return twoChains(x, 0x1.06eba8214db68p-3, -0x1.812746b0379b5p-2, 0x1.ce2f21a040bp-4,
                   -0x1.b82ce311f6fa1p-6, 0x1.565bccf9069a5p-8, -0x1.c02db03fa4fd6p-11,
                   0x1.f9a2bb43b529fp-14, -0x1.f4ca5b33e92fp-17, 0x1.b9807a31aaedep-20,
                   -0x1.5c0ba4ae9be06p-23, 0x1.d73ca28052261p-27, -0x1.ac17d31df3949p-31);
}

/// log2(erfc x), for x in [1, 4].
HEDDLE_INLINE float log2Erfc(float x) {
  // Degree 6, error 2^-27.7.
  return twoChains(x - 0x1p+0f, -0x1.558eaep+1f, -0x1.e75318p+1f, -0x1.376416p+0f, -0x1.ea4282p-5f,
                   0x1.d25044p-7f, -0x1.55fe8cp-9f, 0x1.126822p-12f);
}

/// log2(erfc x), for x in [1, 6].
HEDDLE_INLINE double log2Erfc(double x) {
  // Degree 17, error 2^-57.1.
  return twoChains(x - 0x1p+0, -0x1.558eada6637f3p+1, -0x1.e75328fe78c2cp+1, -0x1.37627e9b5d8ebp+0,
                   -0x1.eb313685d8e62p-5, 0x1.da57640d14b78p-7, -0x1.7603d98bf6098p-9,
                   0x1.6701aa7822cd8p-12, 0x1.3e3e1d4c92c31p-15, -0x1.492a7f2601298p-15,
                   0x1.d42c1d0ddb315p-17, -0x1.9cca5f2315828p-19, 0x1.3d1d87a7e1cap-22,
                   0x1.67c5abbf186e9p-24, -0x1.9e08fb7077ae4p-25, 0x1.a683e492669a9p-27,
                   -0x1.05b6ed21cdefcp-29, 0x1.7ad28a4dac63ap-33, -0x1.ee4704d52764p-38);
}

/// (a + 1/2) erfcx(a) - 1/2, where x = (a - 4) / (a + 4), for x in [-1, 1].
HEDDLE_INLINE float erfcxTail(float x) {
  // Degree 12, error 2^-27.4.
  return twoChains(x, 0x1.dd2c8cp-4f, -0x1.1df1aap-4f, 0x1.f7f5ep-8f, 0x1.16ec2ap-5f,
                   -0x1.9ddc5ap-5f, 0x1.7ff4e4p-5f, -0x1.0fa67ap-5f, 0x1.304512p-6f,
                   -0x1.09e24ep-7f, 0x1.4cf2d4p-9f, -0x1.7455f6p-12f, -0x1.03c75ep-13f,
                   0x1.df9e9p-15f);
}
HEDDLE_INLINE double erfcxTail(double x) {
  // Degree 24, error 2^-55.8.
  return twoChains(
      x, 0x1.dd2c8b74febf6p-4, -0x1.1df1ad154a287p-4, 0x1.f7f5df66fd8cap-8, 0x1.16ecefcfa4d8ep-5,
      -0x1.9ddb23c3e907ap-5, 0x1.7fee004e1e23dp-5, -0x1.0fb06dfe4daap-5, 0x1.3079edf52b2ddp-6,
      -0x1.0962388406bdap-7, 0x1.49c672dda3025p-9, -0x1.8d4a9ace849ffp-12, -0x1.a1df5c7e78952p-14,
      0x1.3be04a4015f3bp-14, -0x1.99539f2928008p-17, -0x1.7885fdd4779b6p-18, 0x1.7ef76505cc9fp-19,
      0x1.397f408660f1cp-23, -0x1.b8d85855e564p-22, 0x1.4cb274d8e7bb5p-25, 0x1.c8da813fd29e6p-25,
      -0x1.610124c6e6265p-27, -0x1.a8a91d96e9b55p-28, 0x1.b298bcc1c1d27p-30, 0x1.008d35c3f75cap-31,
      -0x1.22ab12cd0198fp-33);
}

/// (1 / erfcx(x) - 1) / x - 7/4, for x in [0, 10.25].
HEDDLE_INLINE float erfcDivisorTail(float x) {
  // Degree 4, error 2^-27.1.
  return horner(x, -0x1.3e4508p-1f, -0x1.fc17ccp-2f, -0x1.7886bep-3f, -0x1.c300c8p-6f,
                0x1.807b7ep-11f) /
         horner(x, 0x1p+0f, 0x1.3cddc2p+0f, 0x1.762dbap-1f, 0x1.d495aep-3f, 0x1.0bcd94p-5f);
}

/// (1 / erfcx(x) - 1) / x - 7/4, for x in [0, 27.5].
HEDDLE_INLINE double erfcDivisorTail(double x) {
  // Degree 10, error 2^-59.4.
  return twoChains(x, -0x1.3e4515f7ac924p-1, -0x1.2ea175d0dff3ap+0, -0x1.1e078a6ff4c4ap+0,
                   -0x1.589cd445dd73fp-1, -0x1.20524addbb613p-2, -0x1.590f3e11767bap-4,
                   -0x1.25d09b0fc93a6p-6, -0x1.54840eed039a7p-9, -0x1.d9d12845463f2p-13,
                   -0x1.e5c436be1ad6fp-18, 0x1.591462907d999p-22) /
         twoChains(x, 0x1p+0, 0x1.2baf2f4a690c3p+1, 0x1.5bd57e646aef3p+1, 0x1.029b5234bae15p+1,
                   0x1.0e3c8a9404273p+0, 0x1.9cd7aba442741p-2, 0x1.d247073c8ee66p-4,
                   0x1.80ebef854f164p-6, 0x1.be41f02b7eebp-9, 0x1.4a5eebde6e22ep-12,
                   0x1.e043270b40bb5p-17);
}

/// erfinv(y) / y, where x = -log(1 - y^2), for x in [0, 6.25].
HEDDLE_INLINE double erfinvCentreForFloat(double x) {
  // Degree 10, error 2^-27.5.
  return twoChains(x - 0x1.9p+1, 0x1.a755e7ee9654ap+0, 0x1.ebd80c83540cfp-3, -0x1.8b6d30e036b76p-8,
                   -0x1.84556f82dfb95p-11, 0x1.87bf4264e8583p-13, -0x1.d21e5aff297a8p-17,
                   -0x1.75a463223e4acp-20, 0x1.c9bdc4c9e5b9dp-22, -0x1.9ff5f2e9716b1p-26,
                   -0x1.3ebfcc9181c6ap-28, 0x1.5eb0bb03bccadp-31);
}

/// erfinv(y) / y, where x = -log(1 - y^2), for x in [0, 6.25].
HEDDLE_INLINE double erfinvCentreForDouble(double x) {
  // Degree 23, error 2^-55.5.
  return twoChains(x - 0x1.9p+1, 0x1.a755e7c99ae86p+0, 0x1.ebd80d9b13df7p-3, -0x1.8b6c33114edfap-8,
                   -0x1.8457694833ef4p-11, 0x1.879c2a20d547p-13, -0x1.d1d1f7cb1a6f8p-17,
                   -0x1.6e8a53ed4facp-20, 0x1.c6b4f8b1aedd5p-22, -0x1.f36ce56946125p-26,
                   -0x1.1a9eb756d9597p-28, 0x1.20f4ec2c4de52p-30, -0x1.dc3dbf7bd8679p-35,
                   -0x1.c8962faff9f3ap-37, 0x1.7230342ca57f6p-39, -0x1.6d8ba5d7005a7p-44,
                   -0x1.682ed8db0a672p-45, 0x1.db2d1260a1982p-48, -0x1.8cd32522f8938p-55,
                   -0x1.2bcc73cafba59p-53, 0x1.22eb8ee5cc4d9p-56, 0x1.5180a8f1032abp-60,
                   -0x1.a6a3ff2852e73p-62, -0x1.2c1400f2d39a9p-70, 0x1.ff4a0fb0c50bep-69);
}

/// x^2 erfinv(y), where x^-4 = -log(1 - y^2), for x in [0.31, 0.6325].
HEDDLE_INLINE double erfinvTailForFloat(double x) {
  // Degree 10, error 2^-27.7.
  return twoChains(x - 0x1.cp-2, 0x1.f1843b5c83365p-1, -0x1.686b66b300453p-3, -0x1.d69e5dd1c9da1p-3,
                   0x1.e34383da6dd7ap-2, 0x1.0976b61417c73p+0, -0x1.42f2a64d41779p-2,
                   -0x1.e0634a98004acp-1, 0x1.db1b5e200f966p+1, -0x1.cdf8b810f2039p+4,
                   -0x1.38c54ad128c59p+7, 0x1.cfc3267665cbdp+8);
}

/// x^2 erfinv(y), where x^-4 = -log(1 - y^2), for x in [0.45, 0.6325].
HEDDLE_INLINE double erfinvNearTailForDouble(double x) {
  // Degree 20, error 2^-56.1.
  return twoChains(x - 0x1.1p-1, 0x1.e84613f4c3de5p-1, -0x1.a083cf3aacfe1p-3, -0x1.7b3c32ac628bbp-5,
                   0x1.9ee99cb3f881ep-1, 0x1.4a1eb185bc9a7p-1, -0x1.0bf362039af5dp+1,
                   -0x1.3258049b45c7ap+3, -0x1.0a5835d315314p+5, 0x1.36d83bc28ad4ep+5,
                   0x1.14b15d7b1b843p+10, 0x1.291b4a6294bd6p+11, -0x1.8dd48294b4175p+14,
                   -0x1.8ba41889f814ap+16, 0x1.23a76fc7e3f4bp+19, 0x1.4f10c160e4602p+21,
                   -0x1.da700343205ebp+23, -0x1.8c285d56c03e1p+25, 0x1.70f99c1e7f40fp+28,
                   0x1.3e22661f624d9p+28, -0x1.68bffb5dfbafep+32, 0x1.33747fd6d3218p+33);
}

/// x^2 erfinv(y), where x^-4 = -log(1 - y^2), for x in [0.19, 0.45].
HEDDLE_INLINE double erfinvFarTailForDouble(double x) {
  // Degree 19, error 2^-55.0.
  return twoChains(x - 0x1.4p-2, 0x1.fa99e1837dedp-1, -0x1.ac986d0ff5e9bp-4, -0x1.3c065692c4f1p-2,
                   -0x1.58bd137626f18p-5, 0x1.de1411c426e2cp-1, 0x1.0a18dd6b70f9fp-1,
                   -0x1.72b1105e62f11p-1, -0x1.1a1746db1f0bbp-1, -0x1.145300443e7cbp+0,
                   0x1.76203fbca7a95p+0, 0x1.4a228e23d30e2p+0, 0x1.bfbf3a351e51dp+0,
                   -0x1.94682efaed62cp+2, 0x1.521d55e0300a9p+4, 0x1.b77176ad3d348p+4,
                   -0x1.215d07210866ap+10, -0x1.3919fec5c746ep+10, 0x1.363b32f342407p+15,
                   0x1.ec64eac96cdbcp+13, -0x1.10baa986dce3dp+19);
}

/// (lgamma(2 + x) - (1 - gamma) x) / x^2, for x in [-0.5, 0.5].
HEDDLE_INLINE double logGammaTail(double x) {
  // Degree 16, error 2^-56.0.
  return twoChains(x, 0x1.4a34cc4a60fa7p-2, -0x1.13e001a55756ep-4, 0x1.51322ac7d7ap-6,
                   -0x1.e404fc21d8cedp-8, 0x1.7add6eaefe406p-9, -0x1.38ac5bfb5657bp-10,
                   0x1.0b36aef5f939ep-11, -0x1.d3fd6bc28c58p-13, 0x1.a127f63d6d404p-14,
                   -0x1.78d8c69f1b70dp-15, 0x1.5803f66585dd9p-16, -0x1.3d510454d1c59p-17,
                   0x1.2670eda807776p-18, -0x1.08d138d06ef6dp-19, 0x1.ea95775530518p-21,
                   -0x1.38b4d2171929ap-21, 0x1.317ec7d290d59p-22);
}

/// a times what Stirling's formula leaves of lgamma(a), where x = a^-2, for x in [0, 0.00173611].
HEDDLE_INLINE double stirlingTail(double x) {
  // Degree 3, error 2^-59.5.
  return horner(x, 0x1.5555555555542p-4, -0x1.6c16c16793099p-9, 0x1.a0196f77d1f3ep-11,
                -0x1.365c928160d25p-11);
}

/// j0(x), for x in [1.25, 4].
HEDDLE_INLINE double j0Piece1(double x) {
  // Degree 15, error 2^-55.1.
  return (x - 0x1.33d152e971b4p+1 + 0x1.0f539d7da258ep-53) *
         twoChains(x - 0x1.5p+1, -0x1.f88fb544980cbp-2, 0x1.0d570e6387bdbp-3, 0x1.9bd9a84c9a645p-5,
                   -0x1.5685e39308b68p-7, -0x1.eb0316509bed3p-10, 0x1.4cd824624a875p-12,
                   0x1.310b77a65e51ep-15, -0x1.5c4a6b5fdde19p-18, -0x1.d0ff29a144c8dp-22,
                   0x1.ca104af5be636p-25, 0x1.decf8f9e10294p-29, -0x1.9e8431950d224p-32,
                   -0x1.630673fd459ffp-36, 0x1.121b7ef4477fp-39, 0x1.82ac1ab1fda12p-44,
                   -0x1.0fa524295e697p-47);
}

/// j0(x), for x in [4, 7].
HEDDLE_INLINE double j0Piece2(double x) {
  // Degree 16, error 2^-54.2.
  return (x - 0x1.6148f5b2c2e45p+2 - 0x1.75054cd60a517p-54) *
         twoChains(x - 0x1.6p+2, 0x1.5d0afcf0baf5ep-2, -0x1.d60346027bafp-6, -0x1.b452909e1754ep-5,
                   0x1.23928de4811dep-8, 0x1.2a27c6d94e6acp-9, -0x1.6394ea348109cp-13,
                   -0x1.89f723c05d26ep-15, 0x1.a1138a21122fcp-19, 0x1.36433c9cf6658p-21,
                   -0x1.2583226f88babp-25, -0x1.45b9535c78a69p-28, 0x1.15b1ee96d8a79p-32,
                   0x1.e926fe9f11e65p-36, -0x1.7ac899069fbe7p-40, -0x1.121330e9f0ee6p-43,
                   0x1.7bac9b9dc5c51p-48, 0x1.7740d47520119p-52);
}

/// j0(x), for x in [7, 8].
HEDDLE_INLINE double j0Piece3(double x) {
  // Degree 11, error 2^-55.7.
  return (x - 0x1.14eb56cccdecap+3 + 0x1.51970714c7c25p-52) *
         twoChains(x - 0x1.ep+2, -0x1.d8c8990eeb4e3p-3, -0x1.536995fc2bf77p-4, 0x1.252b9403619f3p-5,
                   0x1.cdbec7afa1e26p-8, -0x1.cee9892ae7c4ep-10, -0x1.b77a86179608dp-13,
                   0x1.5434da9157259p-15, 0x1.bab7f559d6af9p-19, -0x1.20b65c7f82dc9p-21,
                   -0x1.1804149b7aa78p-25, 0x1.3e7c1872c49ebp-28, 0x1.e9f8cf5a962d4p-33);
}

/// y0(x), for x in [0.625, 1.25].
HEDDLE_INLINE double y0Piece1(double x) {
  // Degree 20, error 2^-54.0.
  return (x - 0x1.c982eb8d417eap-1 - 0x1.ea9d270347f83p-56) *
         twoChains(x - 0x1.ep-1, 0x1.b767de1f1f844p-1, -0x1.e551266d54135p-2, 0x1.8b86c7f4175bep-3,
                   -0x1.87c628790f812p-3, 0x1.6edf03e79475p-3, -0x1.47776212570ep-3,
                   0x1.2cdb05a455071p-3, -0x1.1a1ec68963db5p-3, 0x1.0c4df25551c75p-3,
                   -0x1.021d1319b020dp-3, 0x1.f559e0bb5b3aap-4, -0x1.ead658d760bbap-4,
                   0x1.e3dfbee4918f7p-4, -0x1.de88f79546652p-4, 0x1.dac15c5009c83p-4,
                   -0x1.e95c12d30b466p-4, 0x1.fb657578eceeep-4, -0x1.8a6bba146591cp-4,
                   0x1.45a6eecacc363p-4, -0x1.af349a9a20b8p-3, 0x1.fdee8a45f512ep-3);
}

/// y0(x), for x in [1.25, 2.5].
HEDDLE_INLINE double y0Piece2(double x) {
  // Degree 20, error 2^-55.9.
  return (x - 0x1.c982eb8d417eap-1 - 0x1.ea9d270347f83p-56) *
         twoChains(x - 0x1.ep+0, 0x1.00f27807479eep-1, -0x1.50ce52a883a41p-2, 0x1.235520e94bc7ep-5,
                   -0x1.365d348b854acp-8, 0x1.2995295af1b25p-7, -0x1.311d7f3330b8ep-8,
                   0x1.05f2d7d4442cbp-9, -0x1.ef607c34abcdfp-11, 0x1.e0e57c82750bp-12,
                   -0x1.d3f0bf868200bp-13, 0x1.ca63753ed4cb9p-14, -0x1.c41630a8cf1f4p-15,
                   0x1.c04eda944b1c9p-16, -0x1.bdd9cbadac25cp-17, 0x1.be6e07934146dp-18,
                   -0x1.cc283c0443b87p-19, 0x1.cdc45a765eb92p-20, -0x1.740cae1b25aecp-21,
                   0x1.82a5e33c35b72p-22, -0x1.9b609747fd7f5p-22, 0x1.997f26428ce3p-23);
}

/// y0(x), for x in [2.5, 5.5].
HEDDLE_INLINE double y0Piece3(double x) {
  // Degree 21, error 2^-54.5.
  return (x - 0x1.fa9534d98569cp+1 + 0x1.f06ae7804384ep-54) *
         twoChains(x - 0x1p+2, -0x1.99e4979e09865p-2, 0x1.c8e28281e5a22p-5, 0x1.d81bdc6027c0dp-5,
                   -0x1.d9148e1aae424p-8, -0x1.189ac769ef037p-9, 0x1.b43d2912fffc7p-13,
                   0x1.9ee31c5073692p-15, -0x1.4f23df88ad6d3p-18, -0x1.427a4f663563ep-22,
                   -0x1.e7965dbbbba7fp-27, 0x1.296c406a30098p-26, -0x1.c470cddbc615p-29,
                   0x1.71503c57920fp-31, -0x1.638f222fa834bp-33, 0x1.4fa309cf077f3p-35,
                   -0x1.3ab013f426aa9p-37, 0x1.3ff58ba8219bfp-39, -0x1.3455072d72eddp-41,
                   0x1.5310b502e61bdp-44, -0x1.236c400b63084p-46, 0x1.018bb9b23ce1dp-46,
                   -0x1.00eb8b8fbcd9ep-48);
}

/// y0(x), for x in [5.5, 8].
HEDDLE_INLINE double y0Piece4(double x) {
  // Degree 14, error 2^-55.0.
  return (x - 0x1.c581dc4e72103p+2 + 0x1.9774a495f56cfp-54) *
         twoChains(x - 0x1.bp+2, 0x1.34eee4b2f27c7p-2, 0x1.858bb5a4fa6f8p-7, -0x1.986087c7fc3c5p-5,
                   0x1.1bae915954d8ep-12, 0x1.31928eb784c98p-9, -0x1.671ee28d0d1b6p-15,
                   -0x1.a6ce14e76b77ap-15, 0x1.1a6af666d087bp-20, 0x1.596eaa12b5aa8p-21,
                   -0x1.df487c0e04bcbp-27, -0x1.6f5019d55c3efp-28, 0x1.d3fc2c4b3b47fp-34,
                   0x1.1fe881975a1e8p-35, -0x1.9669f6fce4263p-41, -0x1.19f78c095e593p-43);
}

/// j0(a), where x = a^2, for x in [0, 1.5625].
HEDDLE_INLINE double j0Small(double x) {
  // Degree 7, error 2^-56.0.
  return twoChains(x, 0x1p+0, -0x1.fffffffffffe8p-3, 0x1.fffffffffe884p-7, -0x1.c71c71c6214b6p-12,
                   0x1.c71c7126e2384p-18, -0x1.23453098ad626p-24, 0x1.02d390c89114fp-31,
                   -0x1.49f85efbde82cp-39);
}

/// What its singular terms leave of y0(a), where x = a^2, for x in [0, 0.390625].
HEDDLE_INLINE double y0Small(double x) {
  // Degree 6, error 2^-55.3.
  return twoChains(x, -0x1.2e4d699cbd01ep-4, 0x1.6bbcb4103426fp-3, -0x1.075b1bbf40061p-6,
                   0x1.1a6206b601c51p-11, -0x1.3e9976b019f4ap-17, 0x1.bce080b62d914p-24,
                   -0x1.a381c3825a77p-31);
}

/// Hankel's P0(a) / sqrt(pi), where x = a^-2, for x in [0, 0.015625].
HEDDLE_INLINE double hankelP0(double x) {
  // Degree 12, error 2^-56.0.
  return twoChains(x, 0x1.20dd750429b6dp-1, -0x1.44f923a4ac198p-5, 0x1.032cb1dd03ae6p-4,
                   -0x1.4ac041db3d215p-2, 0x1.b69d944b87965p+1, -0x1.efbb38d6c41cep+5,
                   0x1.a47adcdd18af5p+10, -0x1.d482ad37406p+15, 0x1.1f8348a6cff5cp+21,
                   -0x1.42225a051c4afp+26, 0x1.16941d8a850e9p+31, -0x1.3803cbed0881p+35,
                   0x1.49e8c759b1732p+38);
}

/// Hankel's a Q0(a) / sqrt(pi), where x = a^-2, for x in [0, 0.015625].
HEDDLE_INLINE double hankelQ0(double x) {
  // Degree 11, error 2^-57.8.
  return twoChains(x, -0x1.20dd750429b32p-4, 0x1.5283852011b32p-5, -0x1.066a0c1058cadp-3,
                   0x1.f312dd84fe714p-1, -0x1.b7f0732c3e9b4p+3, 0x1.347ae6a2faf64p+8,
                   -0x1.2e0ac56569414p+13, 0x1.5c1ea760f69d4p+18, -0x1.81afdd1c507e7p+23,
                   0x1.5386070e81ccdp+28, -0x1.881e73e200c1bp+32, 0x1.ad64fbb017e4fp+35);
}

/// i0(a), where x = a^2, for x in [0, 16].
HEDDLE_INLINE double i0Small(double x) {
  // Degree 11, error 2^-57.7.
  return twoChains(x, 0x1p+0, 0x1.0000000000001p-2, 0x1.fffffffffff82p-7, 0x1.c71c71c71dceap-12,
                   0x1.c71c71c6e06d7p-18, 0x1.2345678fa0524p-24, 0x1.02e85b4bf312p-31,
                   0x1.522a624a99c53p-39, 0x1.52270caebf6cdp-47, 0x1.0b6a3d9ee74b5p-55,
                   0x1.510d70004da86p-64, 0x1.a7e3e227963abp-73);
}

/// sqrt(a) i0(a) / e^a, where x = 1 / a, for x in [0.1, 0.25].
HEDDLE_INLINE double i0Middle(double x) {
  // Degree 19, error 2^-56.4.
  return twoChains(x - 0x1.8p-3, 0x1.a36701c1e0ad8p-2, 0x1.0e9b1d2f9ea37p-4, 0x1.212b6d1566249p-4,
                   0x1.0e5dc4d6491aap-3, -0x1.cbb7da96d07a4p-3, -0x1.782063b8b17bdp+1,
                   0x1.48c5ae5aae482p+1, 0x1.ccba1d119ed89p+5, -0x1.6e34a4d4a7de1p+7,
                   -0x1.5e927f0deb121p+9, 0x1.b0c4b5ac13293p+12, -0x1.d2e85148a6a4fp+13,
                   -0x1.5dc00f2007fc3p+16, 0x1.98e3232406167p+19, -0x1.47de2246ce6cbp+21,
                   -0x1.09d2b33615231p+20, 0x1.480f561bd1921p+26, -0x1.b4d6244371826p+29,
                   0x1.d7ff54996747ap+29, 0x1.b67ec139b2665p+34);
}

/// sqrt(a) i0(a) / e^a, where x = 1 / a, for x in [0.00138889, 0.1].
HEDDLE_INLINE double i0Large(double x) {
  // Degree 19, error 2^-53.5.
  return twoChains(x - 0x1p-4, 0x1.9bd428ad249a4p-2, 0x1.b87969bb93a54p-5, 0x1.1daa72b60b399p-5,
                   0x1.75e5ee7b67447p-5, 0x1.8e5137510c4c9p-4, 0x1.3f4978772b2cdp-2,
                   0x1.7d1255b5d9d9ap+0, 0x1.51e84aa6d27fap+3, 0x1.71cad93067859p+6,
                   0x1.ff9a2cfc2ce86p+8, -0x1.c9d8fd90f5401p+12, -0x1.b870bca744322p+17,
                   -0x1.74dfec5a87ea5p+20, 0x1.883584ccd4665p+24, 0x1.c4cce27820596p+28,
                   -0x1.488580653b23ep+28, -0x1.c2f63e7702a88p+35, -0x1.43109598e9886p+38,
                   0x1.6c7bc3ade9022p+40, 0x1.a6bb7f20bce1p+43);
}

/// j1(x), for x in [2, 5.5].
HEDDLE_INLINE double j1Piece1(double x) {
  // Degree 16, error 2^-54.0.
  return (x - 0x1.ea75575af6f09p+1 + 0x1.60155a9d1b256p-53) *
         twoChains(x - 0x1.ep+1, -0x1.a07475d0ca44ap-2, 0x1.663b3a9a91a2fp-5, 0x1.bf32eebbecfcep-5,
                   -0x1.22e5838c6ea98p-8, -0x1.2d70660d069adp-9, 0x1.3def456f6ae29p-13,
                   0x1.914963f417f94p-15, -0x1.645830761539ep-19, -0x1.3f8eedfe3ff54p-21,
                   0x1.ea262cce2faebp-26, 0x1.53244e4cfcb1ep-28, -0x1.c9ba668a85b13p-33,
                   -0x1.0126cbe905929p-35, 0x1.3593a835f405cp-40, 0x1.24156b24fe686p-43,
                   -0x1.316fd538805eap-48, -0x1.e5a4755192566p-52);
}

/// j1(x), for x in [5.5, 8].
HEDDLE_INLINE double j1Piece2(double x) {
  // Degree 15, error 2^-54.0.
  return (x - 0x1.c0ff5f3b4725p+2 + 0x1.b226d9d243827p-54) *
         twoChains(x - 0x1.bp+2, 0x1.35b199b15d40ap-2, 0x1.0a36e873499e1p-8, -0x1.8dbfc419d2beep-5,
                   0x1.af08b39db7613p-11, 0x1.2368cd5cbc325p-9, -0x1.aab0ee32e9d8fp-15,
                   -0x1.952a63c38739dp-15, 0x1.31e546d95d5a5p-20, 0x1.4acd597ee13b8p-21,
                   -0x1.e2e6bd916021cp-27, -0x1.6485ed6a389c5p-28, 0x1.ec84dda6cf631p-34,
                   0x1.10f727a0a60a6p-35, -0x1.62671290998c4p-41, -0x1.308825de51badp-43,
                   0x1.784d28a7d8313p-49);
}

/// y1(x), for x in [1.25, 2.25].
HEDDLE_INLINE double y1Piece1(double x) {
  // Degree 19, error 2^-55.0.
  return (x - 0x1.193bed4dff243p+1 + 0x1.bd1e50d219bfdp-55) *
         twoChains(x - 0x1.cp+0, 0x1.22cfeeb1d10f8p-1, -0x1.867c1373ab26ap-4, -0x1.d469db9d71a24p-7,
                   -0x1.ad98d066d552bp-6, 0x1.37fc80c76a723p-6, -0x1.3cd2183034905p-7,
                   0x1.6923d8855ca68p-8, -0x1.a419c2f8489d8p-9, 0x1.e3364dfbb92f6p-10,
                   -0x1.152bb790de99ep-10, 0x1.3dbd55173b1d6p-11, -0x1.6bfb38fe50987p-12,
                   0x1.a074622476e8fp-13, -0x1.dc8379b7a5c21p-14, 0x1.139c49207e80fp-14,
                   -0x1.3c118b3e09adbp-15, 0x1.410fea4ad7fabp-16, -0x1.68d327dff12e6p-17,
                   0x1.651fa6da21727p-17, -0x1.a2faf096ec6b5p-18);
}

/// y1(x), for x in [2.25, 4].
HEDDLE_INLINE double y1Piece2(double x) {
  // Degree 19, error 2^-56.9.
  return (x - 0x1.193bed4dff243p+1 + 0x1.bd1e50d219bfdp-55) *
         twoChains(x - 0x1.9p+1, 0x1.8813d8e9e5d7p-2, -0x1.6631ce80a7f5fp-3, -0x1.5e584291b27dp-6,
                   0x1.3f2aefa5f56a8p-7, 0x1.c827497ac6d7ep-10, -0x1.5415c4533b157p-11,
                   0x1.3ee77c0666434p-14, -0x1.8cee674ccec13p-16, 0x1.48ab53b608f91p-17,
                   -0x1.aa53920b375e1p-19, 0x1.0d3df65a84f67p-20, -0x1.5a98b337255eep-22,
                   0x1.be2318435654bp-24, -0x1.1eaaefee7eee7p-25, 0x1.7356370482aa9p-27,
                   -0x1.db70f8823d315p-29, 0x1.13b3a45e285b8p-30, -0x1.670e432cf2ae3p-32,
                   0x1.758e018bb2927p-33, -0x1.d2cb83fa47055p-35);
}

/// y1(x), for x in [4, 7].
HEDDLE_INLINE double y1Piece3(double x) {
  // Degree 18, error 2^-54.6.
  return (x - 0x1.5b7fe4e87b02ep+2 - 0x1.dfe7bac228e8cp-52) *
         twoChains(x - 0x1.6p+2, -0x1.59f8ff9e374e6p-2, 0x1.3ae4cf58073f6p-5, 0x1.99a770a1f95aap-5,
                   -0x1.38118d892f6d4p-8, -0x1.14b2a9f189d09p-9, 0x1.5bf2ac1c311d5p-13,
                   0x1.794529e1c9087p-15, -0x1.a8ffe5804bf55p-19, -0x1.1c0bcc2afff66p-21,
                   0x1.f800b8c54840bp-26, 0x1.6c38baa5f6c7cp-28, -0x1.a77e55a1b258ep-32,
                   -0x1.68eaa967db305p-40, -0x1.e03495b91d253p-39, 0x1.146e51f4595cep-40,
                   -0x1.55337a6b3cb2p-43, 0x1.e94c85aa5407p-46, -0x1.1313f6f85675dp-47,
                   0x1.7d8f2b871dd75p-50);
}

/// y1(x), for x in [7, 8].
HEDDLE_INLINE double y1Piece4(double x) {
  // Degree 11, error 2^-55.6.
  return (x - 0x1.13127ae6169b4p+3 - 0x1.479cc068d9046p-52) *
         twoChains(x - 0x1.ep+2, 0x1.e43556358cab7p-3, 0x1.3c0a7ce9d4103p-4, -0x1.2ad045d3cbe63p-5,
                   -0x1.a66897c9add17p-8, 0x1.cc852e90656p-10, 0x1.94355f35a70cep-13,
                   -0x1.4ddc12a2368dfp-15, -0x1.9d612db38769bp-19, 0x1.1ad5d98562b06p-21,
                   0x1.06dc27a67701p-25, -0x1.363e218ae8a2cp-28, -0x1.d6359c21886d6p-33);
}

/// j1(a) / a, where x = a^2, for x in [0, 4].
HEDDLE_INLINE double j1Small(double x) {
  // Degree 8, error 2^-56.8.
  return twoChains(x, 0x1p-1, -0x1.ffffffffffff2p-5, 0x1.5555555554e9fp-9, -0x1.c71c71c6d51dep-15,
                   0x1.6c16c154fbd95p-21, -0x1.845c81b7ac9c3p-28, 0x1.27e338d89a9b4p-35,
                   -0x1.51bb492d19bd4p-43, 0x1.1dcc3ca6f57ffp-51);
}

/// What its singular terms leave of y1(a) / a, where x = a^2, for x in [0, 1.5625].
HEDDLE_INLINE double y1Small(double x) {
  // Degree 7, error 2^-55.3.
  return twoChains(x, -0x1.91866143cbc8ap-3, 0x1.bd3975c75b484p-5, -0x1.835b97894aa46p-9,
                   0x1.2c7dbffc3a37cp-14, -0x1.0a780a6e822abp-20, 0x1.32e56e592ce59p-27,
                   -0x1.f0a82f32c456bp-35, 0x1.2344353d7cbc9p-42);
}

/// Hankel's P1(a) / sqrt(pi), where x = a^-2, for x in [0, 0.015625].
HEDDLE_INLINE double hankelP1(double x) {
  // Degree 12, error 2^-56.0.
  return twoChains(x, 0x1.20dd750429b6dp-1, 0x1.0ecf9db3e7848p-4, -0x1.4d39770a57fccp-4,
                   0x1.86e346e5b8927p-2, -0x1.f11d0f538ca55p+1, 0x1.121d50c797e81p+6,
                   -0x1.cb17c08a5b2b4p+10, 0x1.0015e8e9c5c99p+16, -0x1.3f51742702b4dp+21,
                   0x1.6ec0fc087f19dp+26, -0x1.46042bdb67712p+31, 0x1.7706055be8ec7p+35,
                   -0x1.965b5d1615bf4p+38);
}

/// Hankel's a Q1(a) / sqrt(pi), where x = a^-2, for x in [0, 0.015625].
HEDDLE_INLINE double hankelQ1(double x) {
  // Degree 11, error 2^-57.7.
  return twoChains(x, 0x1.b14c2f863e904p-3, -0x1.d9eb53f9f7d1p-5, 0x1.40ba80cabc8b4p-3,
                   -0x1.1fed6bf961477p+0, 0x1.ebb5c3eef5fffp+3, -0x1.51f3f9347876p+8,
                   0x1.46a5dfe253ebdp+13, -0x1.75864d048b865p+18, 0x1.9bfacd7eae63dp+23,
                   -0x1.69bf304a232b6p+28, 0x1.a126991c62922p+32, -0x1.c85cc9aede52ap+35);
}

/// i1(a) / a, where x = a^2, for x in [0, 16].
HEDDLE_INLINE double i1Small(double x) {
  // Degree 11, error 2^-60.7.
  return twoChains(x, 0x1p-1, 0x1p-4, 0x1.555555555554dp-9, 0x1.c71c71c71cb7dp-15,
                   0x1.6c16c16c085e3p-21, 0x1.845c8a1007f3ep-28, 0x1.27e4fb0e8e698p-35,
                   0x1.522a556e945cdp-43, 0x1.2c9573e58e62ap-51, 0x1.abc623a0e1357p-60,
                   0x1.eb79e1343e5cfp-69, 0x1.17083550e774ap-77);
}

/// sqrt(a) i1(a) / e^a, where x = 1 / a, for x in [0.1, 0.25].
HEDDLE_INLINE double i1Middle(double x) {
  // Degree 19, error 2^-53.7.
  return twoChains(x - 0x1.8p-3, 0x1.79b47c9608785p-2, -0x1.65b054d6fb186p-3, -0x1.a1c1aa4148429p-4,
                   -0x1.63f4f0aecfd3bp-3, 0x1.8088111562b3fp-3, 0x1.a851659d6beb4p+1,
                   -0x1.766825ca8aaeap+0, -0x1.00baef95cc2c5p+6, 0x1.5a8c2ece2a2d9p+7,
                   0x1.aaabf6f5bd64ap+9, -0x1.c48b0d716987ap+12, 0x1.9765525d5c96fp+13,
                   0x1.9aae780f3e429p+16, -0x1.aa5691d12599ap+19, 0x1.3553ea765d7f6p+21,
                   0x1.458b2b92a8971p+21, -0x1.66df23f72f32bp+26, 0x1.b7d2285b34b51p+29,
                   -0x1.4c02885a36347p+29, -0x1.bc4b98d62375ep+34);
}

/// sqrt(a) i1(a) / e^a, where x = 1 / a, for x in [0.00138889, 0.1].
HEDDLE_INLINE double i1Large(double x) {
  // Degree 20, error 2^-56.2.
  return twoChains(x - 0x1p-4, 0x1.8ebe783a8403p-2, -0x1.3f796198ee632p-3, -0x1.cbc54df1f4f55p-5,
                   -0x1.f89c230604e01p-5, -0x1.ec8e0f35b866ap-4, -0x1.76137c9b0c819p-2,
                   -0x1.ad8f0201e74b1p+0, -0x1.727d855795f46p+3, -0x1.91438f0ba4ecfp+6,
                   -0x1.20bf1ac107492p+9, 0x1.c74604991f5f6p+12, 0x1.db80404f5866dp+17,
                   0x1.b50847f67ec43p+20, -0x1.cebe1393a6e07p+24, -0x1.2511ad4ec1c1bp+29,
                   0x1.0c306240b5205p+30, 0x1.a99f4a65da3d9p+36, 0x1.27710c9fb43a3p+39,
                   -0x1.1445d2934549cp+43, -0x1.df64b69a903f5p+46, -0x1.af4e3bc69d19fp+48);
}

} // namespace heddle::maths
