<?xml version="1.0" encoding="UTF-8"?>
<coverage generated="1798781494992" clover="3.2.0">
  <project timestamp="1798781494992" name="All files">
    <metrics statements="6" coveredstatements="4" conditionals="3" coveredconditionals="2" methods="1" coveredmethods="1" elements="10" coveredelements="7" complexity="0" loc="6" ncloc="6" packages="1" files="1" classes="1"/>
    <file name="price.js" path="/home/ci/build/web/src/price.js">
      <metrics statements="6" coveredstatements="4" conditionals="3" coveredconditionals="2" methods="1" coveredmethods="1"/>
      <line num="1" count="1" type="cond" truecount="2" falsecount="0"/>
      <line num="2" count="1" type="cond" truecount="0" falsecount="1"/>
      <line num="3" count="0" type="stmt"/>
      <line num="4" count="0" type="stmt"/>
      <line num="5" count="1" type="stmt"/>
      <line num="6" count="1" type="stmt"/>
    </file>
  </project>
</coverage>
